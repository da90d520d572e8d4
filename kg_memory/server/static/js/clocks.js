// The two sliders: what was true on a day, and what had been said by a day.

import { dayNumber, dayOf, inWords, isDay } from "./days.js";
import { $, el, fill, icon } from "./dom.js";
import { slide, view, watch } from "./state.js";

const PLAY_SECONDS = 16; // for the whole axis
const STEPS = { ArrowLeft: -30, ArrowDown: -30, ArrowRight: 30, ArrowUp: 30, PageDown: -365, PageUp: 365 };
const percent = (share) => `${share * 100}%`;

export function makeClocks() {
  let axis, today, playing;

  function set(name, day) {
    slide({ [name]: day === today || (name === "known" && day > today) ? null : day });
    show();
  }

  function show() {
    if (!axis) return;
    for (const name of ["on", "known"]) {
      const day = view[name] ?? today;
      $(name).value = axis.share(day) * $(name).max;
      $(name).setAttribute("aria-valuetext", inWords(day));
      if (document.activeElement !== $(`${name}-day`)) $(`${name}-day`).value = day;
      $(`${name}-words`).textContent = inWords(day);
      $(`${name}-reset`).hidden = !view[name];
      $("dock").style.setProperty(`--${name}-share`, axis.share(day));
    }
    $("dock").classList.toggle("replaying", Boolean(view.known));
  }

  function setPlaying(frame) {
    playing = frame;
    fill($("play"), icon(playing ? "pause" : "play")).setAttribute("aria-label", playing ? "Pause" : "Play");
  }

  function pause() {
    cancelAnimationFrame(playing);
    setPlaying(null);
  }

  /** Plays up to today, or from a day in the future to the end. */
  function play() {
    const goal = view.on > today ? 1 : axis.share(today);
    const from = view.on && axis.share(view.on) < 1 ? axis.share(view.on) : 0;
    const began = performance.now();
    const step = () => {
      const share = from + (performance.now() - began) / (PLAY_SECONDS * 1000);
      set("on", axis.day(Math.min(share, goal)));
      if (share < goal) playing = requestAnimationFrame(step);
      else pause();
    };
    setPlaying(requestAnimationFrame(step));
  }

  const toggle = () => (playing ? pause() : play());

  for (const name of ["on", "known"]) {
    const [slider, field] = [$(name), $(`${name}-day`)];
    const byHand = (day) => {
      if (name === "on") pause();
      set(name, day);
    };
    slider.addEventListener("input", () => {
      const share = slider.value / slider.max;
      byHand(Math.abs(share - axis.share(today)) < 0.004 ? today : axis.day(share));
    });
    slider.addEventListener("keydown", (event) => {
      if (event.key === " ") toggle();
      else if (event.key in STEPS) {
        const days = event.shiftKey ? Math.sign(STEPS[event.key]) : STEPS[event.key];
        const number = dayNumber(view[name] ?? today) + days;
        byHand(dayOf(Math.min(Math.max(number, dayNumber(axis.day(0))), dayNumber(axis.day(1)))));
      } else return;
      event.preventDefault();
    });
    field.addEventListener("input", () => isDay(field.value) && byHand(field.value));
    field.addEventListener("blur", show);
    $(`${name}-reset`).onclick = () => {
      byHand(today);
      slider.focus();
    };
  }
  $("play").onclick = toggle;
  watch(["on", "known"], show);

  return {
    show(scene, nextAxis) {
      [axis, today] = [nextAxis, scene.today];
      const mark = ([day, family]) => el("i", { "data-family": family, style: { left: percent(axis.share(day)) } });
      const begun = scene.links.filter((link) => link.valid_from && !link.untold);
      fill($("on-marks"), [...new Map(begun.map((link) => [link.stretches[0].start, link.family]))].map(mark));
      fill($("known-marks"), [...new Map(scene.links.map((link) => [link.said, null]))].map(mark));
      const ticks = axis.ticks($("years").clientWidth);
      fill($("years"), ticks.map(({ share, label }) => el("span", { style: { left: percent(share) } }, label)));
      $("dock").style.setProperty("--today-share", axis.share(today));
      show();
    },
  };
}
