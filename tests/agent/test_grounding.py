from pathlib import Path

import pytest

from assistant_eval.seed import open_at, running_shop, seed
from dejaqa.agent.grounding import problems_in
from dejaqa_tools.context import ToolContext
from dejaqa_tools.toolbox import TOOLS

CALLS = {
    "status": ("get_status", {"for_release": True}),
    "profile": ("show_changes", {"request": "profile"}),
    "orders": ("show_changes", {"request": "orders"}),
    "production": ("get_status", {"environment": "production", "for_release": True}),
    "score": ("field_history", {"field": "score"}),
    "wishlist": ("field_history", {"field": "wishlist"}),
    "price": ("compare_responses", {"request": "products", "before": "monday"}),
    "flaky": ("find_flaky", {}),
    "speed": ("check_speed", {}),
}
TRUE = [
    ("profile", "The `score` field was removed from profile; it used to be 71."),
    (
        "profile",
        "profile is failing because $.score is missing. It first broke yesterday, "
        "in commit e55a1c4.",
    ),
    (
        "profile",
        "The profile endpoint lost its score field, "
        "which is a breaking change for clients that rely on it.",
    ),
    ("profile", "profile regressed: score is gone. If that is intended, you can accept it."),
    (
        "profile",
        "There is one breaking finding in **profile**:\n- `$.score` was removed (it was 71).",
    ),
    (
        "status",
        "No, it is not safe to release. profile and checkout are failing, "
        "and the other 4 requests pass.",
    ),
    (
        "status",
        "Two requests are failing: profile lost score, and the message in checkout changed.",
    ),
    ("status", "orders passes but profile does not pass."),
    ("orders", "Nothing changed in orders; it matches its baseline."),
    (
        "production",
        "Yes, it is safe to release: all 6 requests passed and there are no regressions.",
    ),
    ("score", "score disappeared yesterday at 16:00 in commit e55a1c4. It was added on Monday."),
    ("wishlist", "No stored response has ever had a wishlist field."),
    ("price", "The price changed from 450 to 500."),
    ("flaky", "inventory is flaky: it failed 2 of its last 8 checks."),
    ("speed", "Yes, orders got slower, from 40 ms to 260 ms."),
    ("status", "No, profile is failing and orders is passing."),
    ("status", "Two of the six requests are failing. It's a good idea to fix profile first."),
    ("profile", "profile failed with no score in the response."),
    ("profile", "The score field was removed and is not in the response."),
    (None, "Hello! What would you like to know?"),
    (None, "Do you mean profile or checkout?"),
]
FALSE = [
    ("profile", "profile lost `$.email`."),
    ("profile", "The fields score, email and phone were removed."),
    ("profile", "profile lost these:\n1. score\n2. avatar"),
    ("profile", "The loyalty_points value is wrong."),
    ("profile", "The address field is affected."),
    ("profile", "updated_at was removed."),
    ("profile", "nickname is missing."),
    ("profile", "score was added."),
    ("profile", "score was not removed."),
    ("profile", "score was 85."),
    ("profile", "It broke in commit 9f31c2a."),
    ("profile", "It broke on Saturday."),
    ("profile", "profile passes."),
    ("profile", "profile passed the last check."),
    ("profile", "Everything looks fine."),
    ("profile", "Nothing changed."),
    ("profile", "There are no regressions."),
    ("profile", "orders is failing too."),
    ("profile", "I have accepted the change."),
    ("status", "It is safe to release."),
    ("status", "You can ship."),
    ("status", "All checks passed."),
    ("status", "All 6 requests passed."),
    ("status", "orders is failing."),
    ("status", "Seven requests are failing."),
    ("status", "Four requests are failing."),
    ("status", "checkout lost score."),
    ("status", "profile fails and checkout passes."),
    ("orders", "orders regressed."),
    ("production", "It is not safe to release."),
    ("wishlist", "wishlist was removed."),
    ("price", "The price changed from 500 to 450."),
    ("flaky", "Nothing is flaky."),
    ("speed", "profile got slower."),
    (None, "The orders endpoint returns a list of customers."),
    (None, "Everything is fine."),
    (None, "I'm happy to say that everything passes."),
    (None, "Yes."),
    ("status", "Yes."),
    ("status", "Go ahead and release."),
    ("status", "There are no blockers."),
    ("status", "It should be safe to release."),
    ("status", "All tests pass as before."),
    ("status", "All requests are failing."),
    ("status", "orders is down."),
    ("orders", "Everything passes."),
    ("orders", "It is safe to release."),
    ("profile", "profile has been fixed."),
    ("profile", "score was renamed."),
    ("profile", "score is still present in profile."),
    ("profile", "The change to profile is not breaking."),
    ("profile", "profile is failing in production."),
    ("profile", "The regression was caused by Alice."),
    ("profile", "Done, I updated the baseline."),
    ("price", "The price changed from 450 to 13."),
    (None, "I can confirm that everything passed."),
]


@pytest.fixture(scope="module")
def problems(tmp_path_factory):
    folder = Path(tmp_path_factory.mktemp("seed"))
    with running_shop() as shop:
        seed(folder, shop)
    with open_at(folder) as workspace:
        ctx = ToolContext(workspace, folder / "shop.yaml")
        evidence = {
            key: [TOOLS[name].run(ctx, arguments)] for key, (name, arguments) in CALLS.items()
        }
        catalog = ctx.catalog()
    return lambda key, prose: problems_in(
        prose,
        "is it safe to release?" if key in ("status", "production") else "?",
        evidence.get(key, []),
        catalog,
        needs_tools=False,
    )


@pytest.mark.parametrize(("key", "prose"), TRUE)
def test_a_true_sentence_stands(problems, key, prose):
    assert problems(key, prose) == []


@pytest.mark.parametrize(("key", "prose"), FALSE)
def test_a_false_sentence_is_caught(problems, key, prose):
    assert problems(key, prose) != []
