"""`variant list`, `variant name` and `variant retire`."""

from typing import Annotated

from typer import Argument, Typer

from dejaqa.cli import options as opt
from dejaqa.cli.accept import finish

app = Typer(help="The accepted ways in which a request may answer.", no_args_is_help=True)

RequestName = Annotated[str, Argument(metavar="REQUEST", show_default=False)]
Which = Annotated[str, Argument(metavar="VARIANT", help="Its name or number.", show_default=False)]


@app.command("list")
def list_variants(
    target: opt.Target,
    names: opt.Names = None,
    store: opt.Store = None,
    env: opt.Env = None,
    branch: opt.Branch = None,
    form: opt.OutputFormat = opt.Format.TEXT,
    output: opt.Output = None,
) -> None:
    """List each request's variants."""
    from dejaqa.cli.arguments import SharedOptions, load_target
    from dejaqa.cli.output import emit
    from dejaqa.reports.variants import render_variants, variant_documents

    suite = load_target(target)
    requests = suite.select(names or [])
    with SharedOptions(store, env, branch).open(must_exist=True) as workspace:
        baselines = workspace.history.baselines(
            workspace.suite(suite).name, [r.name for r in requests]
        )
    documents = variant_documents(requests, baselines)
    emit(form, output, render_variants(documents), {"variants": documents})


@app.command()
def name(
    target: opt.Target,
    request: RequestName,
    variant: Which,
    new_name: Annotated[str, Argument(metavar="NAME", show_default=False)],
    store: opt.Store = None,
    env: opt.Env = None,
    branch: opt.Branch = None,
    form: opt.OutputFormat = opt.Format.TEXT,
    output: opt.Output = None,
) -> None:
    """Name a variant. Under that name, `variants` in the suite can tie it to a flag."""
    from dejaqa.cli.arguments import SharedOptions, load_target

    suite = load_target(target)
    with SharedOptions(store, env, branch).open(must_exist=True) as workspace:
        decision = workspace.name_variant(suite, request, variant, new_name)
    finish(decision, form, output)


@app.command()
def retire(
    target: opt.Target,
    request: RequestName,
    variant: Which,
    reason: opt.Reason = None,
    store: opt.Store = None,
    env: opt.Env = None,
    branch: opt.Branch = None,
    form: opt.OutputFormat = opt.Format.TEXT,
    output: opt.Output = None,
) -> None:
    """Drop a variant, so that such a response fails from now on."""
    from dejaqa.cli.arguments import SharedOptions, load_target

    suite = load_target(target)
    with SharedOptions(store, env, branch).open(must_exist=True) as workspace:
        decision = workspace.retire_variant(suite, request, variant, reason)
    finish(decision, form, output)
