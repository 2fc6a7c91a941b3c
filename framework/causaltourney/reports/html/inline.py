"""Figures as part of a page."""

import re
from typing import Any

from markupsafe import Markup

from causaltourney.contracts.report import Picture

_GROUP = re.compile(r'<g id="([^"]*)"')


def inline_figure(picture: Picture) -> dict[str, Any]:
    """A picture as inline SVG. A strategy's groups get classes, since ids would repeat."""
    svg = picture.rendered("svg")[0].decode()
    svg = re.sub(r"(?s)<metadata>.*?</metadata>|<style.*?</style>", "", svg[svg.index("<svg") :])
    svg = _GROUP.sub(lambda group: f'<g class="{group[1]}"' if " " in group[1] else "<g", svg)
    return {"svg": Markup(re.sub(r"\s*\n\s*", " ", svg)), "caption": picture.caption}
