"""A run in a few lines, for a terminal or a notebook. One with no draws yet has no topics to show."""

from html import escape

import pandas as pd

from citezoo.inference.runs.run import Run

MOST_ROWS = 50


def as_text(run: Run, topics: pd.DataFrame | None, most: int | None) -> str:
    """`topics` is an `overview`, of which the first `most` rows are shown."""
    if topics is None:
        return headline(run)
    lines = [headline(run), "", "topic  share  stability  words"]
    for topic, share, stability, *words in topics[:most].itertuples():
        lines.append(f"{topic:5}  {share:5.1%}  {stability:9.0%}  {' '.join(words)}")
    if most and len(topics) > most:
        lines.append(f"… and {len(topics) - most} more")
    return "\n".join(lines)


def as_html(run: Run, topics: pd.DataFrame | None) -> str:
    table = "" if topics is None else topics.to_html(float_format="{:.2f}".format, max_rows=MOST_ROWS)
    return f"<p>{escape(headline(run))}</p>{table}"


def headline(run: Run) -> str:
    warmed = run.sweeps if run.warmup is None else min(run.sweeps, run.warmup)
    work = f"{run.schedule.chains} × {run.draws:,} draws after {warmed:,} sweeps of warm-up"
    if run.schema.method != "mcmc":
        converged = sum(any(record.stats.get("converged", ())) for record in run.records)
        work = f"a {run.schema.method} estimate, {converged} of {run.schedule.chains} starts converged"
    return (
        f"Fit of {run.settings.model} to {len(run.corpus):,} documents by {run.settings.engine}: "
        f"{run.schema.topics:,} topics, {work}" + ("" if run.finished else " (interrupted)")
    )
