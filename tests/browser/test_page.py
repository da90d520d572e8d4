"""The page in Chromium, with the server on each store."""

from playwright.sync_api import expect

from kg_memory import Memory

STORY = {
    "2016-03-01": "I live in Bristol. My brother Owen lives in Cardiff.",
    "2018-09-04": "Big news: I moved to Berlin yesterday!",
    "2021-08-09": "I moved to Oslo on 2 August.",
    "2023-01-10": "I worked at Harbex from 2017 to 2020.",
    "2024-05-05": "I'm moving to Lisbon in March 2090.",
}


def tell_story(memory):
    for said, words in STORY.items():
        memory.add(words, user_id="ana", observed_at=said)
    return memory


def test_travelling_in_time_asking_and_coming_back_by_the_address(visit, memory):
    seen = visit(tell_story(memory))
    page = seen.page
    today = {"Bristol": "closed", "Berlin": "closed", "Oslo": "open", "Lisbon": "planned", "Harbex": "closed"}
    today |= {"Owen": "open", "Cardiff": "open"}
    assert seen.looks() == today
    assert "token" not in page.url
    drawn = dict(seen.cy('cy.edges().map((e) => [e.data("look"), `${e.style("line-style")} ${e.style("width")}`])'))
    assert len(set(drawn.values())) == 3  # told apart without colour
    places = seen.places()
    expect(page.locator(".bar", has_text="Bristol").locator("[data-shade=fade-in]")).to_be_visible()
    expect(page.locator(".bar", has_text="Harbex").locator("[data-shade=unsure]")).to_have_count(2)
    expect(page.locator(".bar", has_text="Berlin").locator("i")).to_have_attribute("data-shade", "sure")

    seen.send("ask", "Where did I live before Oslo?")
    expect(page.locator(".answer")).to_contain_text("Berlin")
    assert "Berlin" in seen.lit()
    assert "Cardiff" not in seen.lit()
    page.get_by_role("tab", name="What an assistant gets").click()
    recalled = memory.recall("Where did I live before Oslo?", user_id="ana")
    assert page.locator(".block").text_content() == recalled.block
    expect(page.get_by_role("tabpanel")).to_contain_text(f"{recalled.tokens} tokens")
    expect(page.locator(".why")).to_have_count(len(recalled.rows))
    expect(page.locator(".why small").first).to_contain_text("close in meaning")
    page.get_by_role("tab", name="Answer").click()

    seen.send("ask", "Where do I live?")
    assert seen.lit() == {"Oslo"}
    page.fill("#on-day", "2019-06-01")
    then = today | {"Berlin": "open", "Oslo": "ahead", "Lisbon": "ahead", "Harbex": "open"}
    seen.until(seen.looks, then)
    seen.until(seen.lit, {"Berlin"})  # the question follows the slider
    page.fill("#known-day", "2020-01-01")
    known = then | {"Oslo": "untold", "Lisbon": "untold", "Harbex": "untold"}
    seen.until(seen.looks, known)
    assert seen.places() == places

    seen.click("Bristol", edge=True)
    expect(page.locator(".sentence")).to_contain_text("lived in Bristol")
    expect(seen.button("Forget")).to_have_count(0)
    assert "live" not in page.url
    page.reload()
    expect(page.locator(".sentence")).to_contain_text("lived in Bristol")
    assert (seen.looks(), seen.places()) == (known, places)
    page.go_back()
    expect(page.locator(".sentence")).to_have_count(0)
    seen.button("Now").click()
    seen.button("Today").click()
    seen.until(seen.looks, today)


def test_a_fact_shows_its_sources_and_can_be_edited_hidden_and_forgotten(visit, memory):
    seen = visit(tell_story(memory))
    page, panel = seen.page, seen.page.locator("#inspector")

    def homes():
        return [fact.object for fact in memory.get_all("ana", subject="Owen")]

    page.locator(".bar", has_text="Berlin").click()
    expect(panel.locator("dl")).to_contain_text("Began2018-09-03Ended2021-08-02Confidence")
    expect(panel.locator("blockquote")).to_have_text([STORY["2018-09-04"], STORY["2021-08-09"]])
    expect(panel.locator("mark").first).to_contain_text("moved to Berlin")
    expect(panel.locator(".fact-line")).to_contain_text("lives in Oslo")

    seen.click("Cardiff", edge=True)
    expect(panel.locator("h2")).to_have_text("Owen lives in Cardiff.")
    seen.button("Stop using").click()
    expect(seen.button("Use again")).to_be_visible()
    seen.until(lambda: seen.looks()["Cardiff"], "hidden")
    assert homes() == []
    expect(panel.locator("blockquote")).not_to_contain_text("Cardiff")
    seen.button("Use again").click()
    seen.until(lambda: seen.looks()["Cardiff"], "open")
    assert homes() == ["Cardiff"]

    for name, why, old, look in (("Leeds", "It changed", "Cardiff", "closed"), ("York", "never true", "Leeds", "void")):
        seen.button("Edit").click()
        page.keyboard.type(f"Owen lives in {name}.")
        page.get_by_label(why).check()
        seen.button("Save").click()
        seen.until(lambda name=name: seen.looks().get(name), "open")
        assert (seen.looks()[old], homes()) == (look, [name])
        page.locator("#result .fact-line", has_text=name).click()
        expect(panel.locator("h2")).to_have_text(f"Owen lives in {name}.")

    seen.button("Forget").click()
    seen.button("Cancel").click()
    assert homes() == ["York"]
    seen.button("Forget").click()
    seen.button("Forget for good").click()
    seen.until(lambda: "York" in seen.looks(), False)
    assert "York" not in page.content()
    assert "York" not in [fact.object for fact in memory.get_all("ana", history=True, hidden=True)]


def test_from_an_empty_memory_through_approval(visit, store_settings):
    with Memory(**store_settings, require_approval=True) as memory:
        seen = visit(memory)
        page = seen.page
        expect(page.get_by_text("Nothing is remembered yet")).to_be_visible()
        page.locator("#examples button").first.click()
        assert memory.episodes("ana") == []
        page.keyboard.press("Enter")
        expect(page.locator(".proposal")).to_have_count(2)
        assert memory.get_all("ana") == []
        page.locator(".proposal", has_text="Turin").get_by_text("Approve").click()
        seen.until(seen.looks, {"Turin": "open"})
        expect(page.locator("#graph")).to_be_visible()
        page.locator(".proposal", has_text="Officina").get_by_text("Forget").click()
        seen.button("Forget for good").click()
        expect(page.locator(".proposal")).to_have_count(0)
        assert [fact.object for fact in memory.get_all("ana")] == ["Turin"]
        page.wait_for_load_state("networkidle")


def test_a_large_memory_is_explored_by_neighbourhoods(visit, memory, tmp_path):
    rows = ["subject,relation,object", "me,has_friend,Pell", "Yara,lives_in,Faraway"]
    rows += [f"me,likes,Thing {n}" for n in range(150)] + [f"Pell,owns,Boat {n}" for n in range(12)]
    (tmp_path / "facts.csv").write_text("\n".join(rows))
    memory.import_file(tmp_path / "facts.csv", user_id="ana")
    seen = visit(memory)
    page = seen.page

    def drawn(prefix):
        return sum(name.startswith(prefix) for name in seen.looks())

    expect(page.locator("#extent")).to_contain_text("of 164 facts")
    assert drawn("Boat") < 12
    assert drawn("Thing") < 70
    seen.button("Fit the graph").click()
    seen.click("Pell  +")
    seen.until(lambda: drawn("Boat"), 12)
    expect(page.locator("#timeline")).to_have_attribute("aria-label", "Timeline of Pell")
    seen.button("Show more").click()
    seen.until(lambda: drawn("Thing") > 70, True)

    assert "Faraway" not in seen.looks()
    page.keyboard.press("/")
    page.keyboard.type("fara")
    page.keyboard.press("Enter")
    expect(page.locator("#inspector h2")).to_have_text("Faraway")
    in_sight = "((box) => box.y1 > 0 && box.y2 < cy.height())(cy.nodes('.chosen').renderedBoundingBox())"
    seen.until(lambda: seen.cy(in_sight), True)

    page.locator("#filter summary").click()
    page.get_by_role("checkbox", name="owns").check()
    seen.until(lambda: drawn("Thing"), 0)
    assert drawn("Boat") == drawn("") == 12
    assert seen.address()["relations"] == ["owns"]


def test_users_text_stays_text(visit, memory):
    markup = '<img src=x onerror="document.title=1"><b>[id="x"]</b>'
    memory.add_fact(markup, "<i>knows</i>", f"{markup} مرحبا", user_id="<u>ana</u>")
    memory.add_fact("Bo", "knows", "Someone else's secret", user_id="bo")
    seen = visit(memory, "<u>ana</u>")
    page = seen.page
    page.fill("#search", "img")
    expect(page.locator("#matches")).to_contain_text(markup)
    page.locator("#filter summary").click()
    page.get_by_role("checkbox", name="<i>knows</i>").check()
    page.keyboard.press("Escape")
    page.locator(".bar").click()
    expect(page.locator(".sentence")).to_contain_text(markup)
    assert page.locator("img[src=x], aside b").count() == 0
    seen.send("tell", markup)
    seen.send("ask", f"Who is {markup}?")
    page.get_by_role("tab", name="What an assistant gets").click()
    expect(page.locator(".block")).to_be_visible()
    expect(page.locator("#whose")).to_have_text("<u>ana</u>")
    assert page.locator("img[src=x], u, aside b").count() == 0
    assert page.title() == "kg-memory"
    assert "secret" not in page.content() + str(seen.looks())
