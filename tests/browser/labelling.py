"""What the tests of labelling's pages share."""

from PIL import Image
from playwright.sync_api import expect

from cubeyard import Client


def client_of(studio):
    return Client(studio.server.url, studio.server.token, project=studio.project)


def label_texts(studio, folder, texts, task="classes", labels=("good", "bad")):
    """A labelling project `texts` with one file for each text."""
    for number, text in enumerate(texts, 1):
        (folder / f"{number:02}.txt").write_bytes(text.encode())
    return label_files(studio, folder, "texts", task, labels)


def label_photos(studio, folder, count, task="boxes"):
    """A labelling project `photos` with images of 3000 x 2000 pixels, which no window shows at their own size."""
    for number in range(1, count + 1):
        Image.new("L", (3000, 2000), 60 * number).save(folder / f"{number}.png")
    return label_files(studio, folder, "photos", task, ("cat", "dog"))


def label_files(studio, folder, name, task, labels, **options):
    client = client_of(studio)
    return client.labelling.create(name, client.datasets.upload(name, folder), task, labels, **options)


def at_item(page, number):
    """Waits until the item is in hand, and takes the keys."""
    expect(page.get_by_role("region", name=f"Item {number}", exact=True).locator("[data-stage]")).to_be_focused()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def at_the_end(page):
    """It shows once all that was decided has been answered."""
    expect(page.get_by_text("Nothing is left for you")).to_be_visible()


def on_screen(page, x, y):
    """Where a pixel of the image in hand is in the window."""
    image = page.locator("[data-stage] img")
    expect(image).not_to_have_js_property("naturalWidth", 0)
    place = image.bounding_box()
    scale = place["width"] / image.evaluate("image => image.naturalWidth")
    return place["x"] + x * scale, place["y"] + y * scale


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def drag_on_image(page, start, end):
    drag(page, on_screen(page, *start), on_screen(page, *end))


_EDGES = """(passage, words) => {
    const nodes = [], walker = document.createTreeWalker(passage, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) nodes.push(walker.currentNode);
    const units = nodes.flatMap(node => Array.from({length: node.length}, (_, at) => [node, at]));
    const start = passage.textContent.indexOf(words), [last, at] = units[start + words.length - 1];
    const range = document.createRange();
    range.setStart(...units[start]);
    range.setEnd(last, at + 1);
    const lines = [...range.getClientRects()], first = lines[0], final = lines.at(-1);
    return [[first.left + 1, first.top + first.height / 2], [final.right - 1, final.top + final.height / 2]];
}"""


def drag_over(page, words):
    drag(page, *page.locator("[data-passage]").evaluate(_EDGES, words))
