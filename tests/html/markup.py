from html.parser import HTMLParser


class Parsed(HTMLParser):
    """The elements of a page, and the text that a reader sees."""

    def __init__(self, page):
        super().__init__()
        self.elements, self._pieces = [], []
        self.feed(page)
        self.text = " ".join("".join(self._pieces).split())
        self.tags = {tag for tag, _ in self.elements}
        self.figures = [attributes["aria-label"] for tag, attributes in self.elements if tag == "svg"]

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.lasttag != "style":
            self._pieces.append(data)
