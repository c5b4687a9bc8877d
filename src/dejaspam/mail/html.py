"""The text of an HTML part, as its reader would see it."""

import re

import turbohtml

_RENDERING = turbohtml.PlainText(links="inline", images=True, layout="strict")
_HIDING = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|color\s*:\s*transparent"
    r"|(?<![\w-])(?:opacity|max-height)\s*:\s*0(?![.\d]*[1-9])"
    r"|(?:left|top|text-indent)\s*:\s*-\d{4}",
    re.IGNORECASE,
)
_TINY = re.compile(r"font-size\s*:\s*(?:0(?![.\d]*[1-9])|[01](?:\.\d+)?p[xt])", re.IGNORECASE)


def visible_text(markup: str) -> str:
    """Text and link targets, less what styles hide. A page that hides all it has is read whole."""
    page = turbohtml.parse(markup, positions=False)
    # A table would be laid out as a grid, whose padding can take the square of its size.
    page.strip_tags("table")
    for cell in page.select("td, th"):
        cell.append(turbohtml.Text(" "))
    hidden = [element for element in page.select("[style], [hidden]") if _is_hidden(element)]
    whole = page.to_text(_RENDERING)
    if not hidden:
        return whole
    for element in reversed(hidden):
        element.decompose()
    return page.to_text(_RENDERING).strip() or whole


def _is_hidden(element: turbohtml.Element) -> bool:
    style = element.attr("style") or ""
    if "hidden" in element.attrs or _HIDING.search(style):
        return True
    # Layouts set a size of 0 on a frame, and a real size on the text inside it.
    return bool(_TINY.search(style)) and not element.select_one("[style*=font-size]")
