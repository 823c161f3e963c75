"""Text that was escaped for a web page on its way from the registry or a publisher."""

import html
import re

# Only with its semicolon: a browser would also find the sign "&not" in "reported&not known".
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,31};)")
_MARKDOWN = re.compile(r"\\(?=[<>=&~^*+()\[\]-])")


def unescaped(text: str) -> str:
    r"""`NIH&#x2F;OMB`, `&amp;lt;65` and `\<65` as a reader of the page would see them."""
    return _ENTITY.sub(lambda found: html.unescape(f"&{found[1]}"), _MARKDOWN.sub("", text))
