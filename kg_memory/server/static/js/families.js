// Entity types in families of one colour each, in the order in which they stand around the centre.

const TYPES = {
  people: ["person", "pet"],
  places: ["place", "property"],
  work: ["organization", "business", "occupation", "position", "team", "project", "school"],
  interests: ["hobby", "subject", "language", "club", "drink", "habit", "occasion"],
  health: ["allergen", "condition", "medicine", "diet"],
  things: ["vehicle", "device", "tool", "service", "subscription"],
  other: [],
};

export const FAMILIES = Object.keys(TYPES);

export const familyOf = (type) => FAMILIES.find((family) => TYPES[family].includes(type)) ?? "other";
