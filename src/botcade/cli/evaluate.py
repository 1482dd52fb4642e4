"""botcade eval"""

from typing import Annotated, Any

from typer import Option

import botcade
from botcade.cli import options
from botcade.cli.output import number, print_json, print_table


def command(
    game: options.Game,
    bot: Annotated[
        list[str], Option(metavar="NAME_OR_FILE", help="A built-in or saved bot; may be repeated.")
    ],
    against: options.Against = None,
    nodes: options.Nodes = None,
    episodes: Annotated[int | None, Option(metavar="N", help="How many to play.")] = None,
    max_steps: Annotated[int | None, Option(metavar="N", help="Cut each episode off here.")] = None,
    shield: options.Shield = False,
    rules: options.Rules = None,
    changes: options.Changes = None,
    level: options.Level = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Score bots on episodes that no training has seen."""
    results = botcade.evaluate(
        game, bot, against=against, nodes=nodes, episodes=episodes, max_steps=max_steps,
        shield=shield, seed=seed, workers=workers, cluster=cluster, rules=rules, set=changes,
        level=level,
    )  # fmt: skip
    if as_json:
        for result in results:
            print_json(result.to_json())
        return
    names = list(dict.fromkeys(name for result in results for name in result.metrics))
    rows = []
    for result in results:
        cells = {name: number(mean) for name, mean in result.metrics.items()}
        for name, (low, high) in result.intervals.items():
            cells[name] += f" [{number(low)}, {number(high)}]" * (low < high)
        speed = number(result.steps / max(result.seconds, 1e-9))
        rows.append([result.bot, *(cells.get(name, "") for name in names), speed])
    rivals = results[0].against or ("the others" if results[0].opponents else "")
    title = f"Means of {results[0].episodes:,} episode(s){f' against {rivals}' * bool(rivals)}"
    print_table(("bot", *names, "steps/s"), rows, f"{title}, with 95% intervals")
    if results[0].opponents:
        _print_each_against_each(results)


def _print_each_against_each(results: list[Any]) -> None:
    ranked = sorted(results, key=lambda result: -result.rating)
    names, rows = [result.bot for result in ranked], []
    for result in ranked:
        cells = {
            name: " / ".join(f"{100 * share:.0f}" for share in shares.values())
            for name, shares in result.opponents.items()
        }
        rows.append([result.bot, f"{result.rating:+,.0f}", *(cells.get(it, "") for it in names)])
    print_table(("bot", "Elo", *names), rows, "Per cent won / drawn / lost against each")
