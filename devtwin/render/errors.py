"""An error as text: what happened, and what to run."""

from devtwin.model.errors import DevtwinError
from devtwin.model.text import inline
from devtwin.render.style import Tone, painted


def error_text(error: DevtwinError) -> str:
    advice = error.details.get("advice", "try")
    remedy = f"\n  {advice}: {inline(error.remedy)}" if error.remedy else ""
    return f"{painted('error:', Tone.BAD)} {inline(error.message)}{remedy}"
