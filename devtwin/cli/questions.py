"""ask and answer."""

from functools import partial
from typing import Any

import click

from devtwin.cli import options
from devtwin.cli.command import Call, command
from devtwin.model.vocabulary import Priority
from devtwin.render.tasks import task_done
from devtwin.verbs.tasks import questions


@command("ask", 'ask "Do we still support Python 3.9?" --blocks 1')
@click.argument("text")
@options.body
@options.word("--priority", Priority)
@options.many("--tag", "tags", "T", "Add a tag.")
@options.many("--blocks", "blocks", "T", "This task waits for the answer.")
@click.option("--assignee", metavar="WHO", help="Who should answer.")
def ask(call: Call, **fields: Any) -> None:
    """Ask a question. The answer comes in your next brief."""
    call.show(
        questions.ask(call.session, **options.given(call, fields)), partial(task_done, "Asked")
    )


@command("answer", 'answer 4 "No: 3.11 and newer" --decision')
@click.argument("task")
@click.argument("text", required=False)
@options.body
@options.flag("--decision", "Also record the answer as a decision.")
def answer(call: Call, task: str, text: str | None, decision: bool, **body: Any) -> None:
    """Answer a question and close it."""
    words = options.text_or_body(call, text, body)
    answered = questions.answer(call.session, task, words, decision=decision or None)
    call.show(answered, partial(task_done, "Answered"))
