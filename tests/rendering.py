"""Markdown as GitHub's own parser renders it."""

from html.parser import HTMLParser

import cmarkgfm


class Page(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name == "href"]

    def handle_data(self, data):
        self.text += data


def rendered(markdown):
    options = cmarkgfm.Options.CMARK_OPT_UNSAFE | cmarkgfm.Options.CMARK_OPT_FOOTNOTES
    extensions = ["table", "autolink", "strikethrough", "tasklist"]
    page = Page()
    page.feed(cmarkgfm.markdown_to_html_with_extensions(markdown, options, extensions))
    page.close()
    return page
