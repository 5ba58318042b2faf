"""Each system's variables, over a checkout that is on a branch called main, as it often is."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejaqa.context.ci_systems import SYSTEMS, current_job
from dejaqa.context.provenance import Provenance

SHA = "c" * 40
QUEUE = f"gh-readonly-queue/main/pr-7-{SHA}"


def git(*arguments):
    identity = ["-c", "user.name=Ann", "-c", "user.email=ann@example.test"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


@pytest.fixture(autouse=True)
def checkout(own_folder):
    git("init", "-b", "main")
    git("commit", "--allow-empty", "-m", "one")


def variables(written):
    return dict(pair.split("=", 1) for pair in written.split())


def github(name, ref="refs/heads/main", more="", repository="acme/shop", **event):
    short, kind = ref.split("/", 2)[2], "tag" if "/tags/" in ref else "branch"
    return variables(
        f"CI=true GITHUB_ACTIONS=true GITHUB_EVENT_NAME={name} GITHUB_REF={ref} "
        f"GITHUB_REF_NAME={short} GITHUB_REF_TYPE={kind} GITHUB_HEAD_REF= GITHUB_SHA={SHA} "
        f"GITHUB_SERVER_URL=https://git.test GITHUB_REPOSITORY={repository} GITHUB_RUN_ID=91 {more}"
    ) | {"event": event | {"repository": {"full_name": repository, "default_branch": "main"}}}


def pull(source, branch, name="pull_request", repository="acme/shop", merged=False):
    head = {"ref": branch, "repo": source and {"full_name": source}, "user": {"login": "eve"}}
    return github(
        name,
        "refs/heads/main" if merged or name.endswith("target") else "refs/pull/7/merge",
        f"GITHUB_HEAD_REF={branch}" * ("review" not in name),
        repository,
        pull_request={"number": 7, "head": head, "base": {"ref": "main"}, "merged": merged},
    )


def after(event, source, branch):
    run = {"event": event, "head_branch": branch, "head_repository": {"full_name": source}}
    return github("workflow_run", workflow_run=run | {"pull_requests": []})


def queued(message):
    group = {"head_ref": f"refs/heads/{QUEUE}", "head_commit": {"message": message}}
    return github("merge_group", f"refs/heads/{QUEUE}", "GITHUB_RUN_ID=1002", merge_group=group)


def merge_request(source, branch, more=""):
    return (
        f"GITLAB_CI=true CI_DEFAULT_BRANCH=main CI_COMMIT_REF_NAME={branch} CI_MERGE_REQUEST_IID=7 "
        f"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME={branch} CI_MERGE_REQUEST_PROJECT_PATH=acme/shop "
        f"CI_MERGE_REQUEST_SOURCE_PROJECT_PATH={source} {more}"
    )


@contextmanager
def job(settings):
    settings = variables(settings) if isinstance(settings, str) else dict(settings)
    if "event" in settings:
        Path("event.json").write_text(json.dumps(settings.pop("event")), encoding="utf-8")
        settings["GITHUB_EVENT_PATH"] = "event.json"
    with pytest.MonkeyPatch.context() as patch:
        for name, value in settings.items():
            patch.setenv(name, value)
        yield


AZURE = "TF_BUILD=True SYSTEM_PULLREQUEST_ISFORK=False BUILD_SOURCEBRANCH="
AZURE_PULL = f"{AZURE}refs/pull/7/merge SYSTEM_PULLREQUEST_PULLREQUESTID=7 SYSTEM_PULLREQUEST_"
BUILDKITE = "BUILDKITE=true BUILDKITE_REPO=git@git.test:acme/shop.git BUILDKITE_BRANCH="
KITE_PULL = "BUILDKITE_PULL_REQUEST=7 BUILDKITE_PULL_REQUEST_REPO=https://git.test/"
JENKINS = "JENKINS_URL=https://ci.test/ "
JENKINS_PULL = f"{JENKINS}BRANCH_NAME=PR-7 CHANGE_ID=7 CHANGE_TARGET=main CHANGE_BRANCH="
BITBUCKET = "BITBUCKET_BUILD_NUMBER=3 BITBUCKET_"
TRAVIS = "TRAVIS=true TRAVIS_BRANCH=main TRAVIS_REPO_SLUG=acme/shop TRAVIS_PULL_REQUEST="
CODEBUILD = "CODEBUILD_BUILD_ID=shop:b1e6 CODEBUILD_WEBHOOK_HEAD_REF=refs/"
BRANCHES = [
    (github("push"), "main"),
    (github("schedule"), "main"),
    (github("push", "refs/heads/fix/tax"), "fix/tax"),
    (github("push", "refs/tags/main"), "tag:main"),
    (pull("acme/shop", "fix"), "fix"),
    (pull("acme/shop", "main"), "pr:main"),
    (pull("eve/shop", "main"), "eve:main"),
    (pull("eve/shop", "fix"), "eve:fix"),
    (pull(None, "fix"), "eve:fix"),
    (pull("eve/shop", "fix", merged=True), "main"),
    (pull("acme/shop", "fix", "pull_request_target"), "fix"),
    (pull("eve/shop", "main", "pull_request_target"), "eve:main"),
    (pull("eve/shop", "main", "pull_request_review"), "eve:main"),
    ("GITHUB_HEAD_REF=main GITHUB_EVENT_PATH=missing.json", "pr:main"),
    (after("push", "acme/shop", "main"), "main"),
    (after("push", "acme/shop", "fix"), "fix"),
    (after("pull_request", "acme/shop", "fix"), "fix"),
    (after("pull_request", "acme/shop", "main"), "pr:main"),
    (after("pull_request", "eve/shop", "main"), "eve:main"),
    (after("merge_group", "acme/shop", QUEUE), "pr:7"),
    (github("issue_comment", issue={"number": 7, "pull_request": {"url": "u"}}), "pr:7"),
    (github("issue_comment", issue={"number": 7}), "main"),
    (github("check_suite", check_suite={"head_branch": "fix"}), "fix"),
    (queued("Merge pull request #7 from acme/fix/tax\n\nTax"), "fix/tax"),
    (queued("Merge pull request #7 from eve/main\n\nTax"), "eve:main"),
    (queued("Tax (#7)"), "pr:7"),
    ("GITLAB_CI=true CI_COMMIT_REF_NAME=main", "main"),
    ("GITLAB_CI=true CI_COMMIT_REF_NAME=main CI_COMMIT_TAG=main", "tag:main"),
    (merge_request("acme/shop", "fix"), "fix"),
    (merge_request("eve/shop", "main"), "eve:main"),
    (merge_request("eve/shop", "fix", "CI_PROJECT_PATH=eve/shop"), "eve:fix"),
    (merge_request("acme/shop", "fix", "CI_COMMIT_REF_NAME=refs/merge-requests/7/train"), "fix"),
    (f"{AZURE}refs/heads/main", "main"),
    (f"{AZURE}refs/tags/main", "tag:main"),
    (f"{AZURE_PULL}SOURCEBRANCH=refs/heads/fix", "fix"),
    (f"{AZURE_PULL}SOURCEBRANCH=main SYSTEM_PULLREQUEST_ISFORK=True", "pr-7:main"),
    (f"{BUILDKITE}main BUILDKITE_PULL_REQUEST=false", "main"),
    (f"{BUILDKITE}main BUILDKITE_TAG=main", "tag:main"),
    (f"{BUILDKITE}fix {KITE_PULL}Acme/shop.git", "fix"),
    (f"{BUILDKITE}main {KITE_PULL}eve/shop.git", "eve:main"),
    (f"{BUILDKITE}eve:main {KITE_PULL}eve/shop.git", "eve:main"),
    ("CIRCLECI=true CIRCLE_BRANCH=main", "main"),
    ("CIRCLECI=true CIRCLE_TAG=v1", "tag:v1"),
    ("CIRCLECI=true CIRCLE_BRANCH=pull/7 CIRCLE_PR_NUMBER=7 CIRCLE_PR_USERNAME=eve", "eve:pull/7"),
    (f"{BITBUCKET}BRANCH=main", "main"),
    (f"{BITBUCKET}TAG=main", "tag:main"),
    (f"{BITBUCKET}BRANCH=main BITBUCKET_PR_ID=7", "pr:main"),
    (f"{JENKINS}GIT_BRANCH=origin/main", "main"),
    (f"{JENKINS}GIT_BRANCH=refs/remotes/origin/fix", "fix"),
    (f"{JENKINS}BRANCH_NAME=main TAG_NAME=main", "tag:main"),
    (f"{JENKINS}BRANCH_NAME=main TAG_NAME=build-12", "main"),
    (f"{JENKINS}BRANCH_NAME=stable BRANCH_IS_PRIMARY=true", "stable"),
    (f"{JENKINS_PULL}fix", "fix"),
    (f"{JENKINS_PULL}main CHANGE_FORK=eve", "eve:main"),
    (f"{TRAVIS}false", "main"),
    (f"{TRAVIS}7 TRAVIS_PULL_REQUEST_BRANCH=fix TRAVIS_PULL_REQUEST_SLUG=eve/shop", "eve:fix"),
    ("DRONE=true DRONE_BRANCH=main DRONE_SOURCE_BRANCH=fix DRONE_PULL_REQUEST=7", "pr-7:fix"),
    (f"{CODEBUILD}heads/main CODEBUILD_WEBHOOK_TRIGGER=branch/main", "main"),
    (f"{CODEBUILD}tags/main CODEBUILD_WEBHOOK_TRIGGER=tag/main", "tag:main"),
    (f"{CODEBUILD}heads/main CODEBUILD_WEBHOOK_TRIGGER=pr/7", "pr-7:main"),
    ("TEAMCITY_VERSION=2025.3", "main"),
]


@pytest.mark.parametrize(("settings", "branch"), BRANCHES)
def test_the_branch_that_a_job_counts_as(settings, branch):
    with job(settings):
        assert Provenance.detect().branch == branch
        git("checkout", "--detach")
        assert Provenance.detect().branch == branch


def test_a_job_that_checks_out_another_branch_is_on_that():
    git("checkout", "-b", "fix")
    with job(github("schedule")):
        assert Provenance.detect().branch == "fix"


def test_outside_ci_a_stray_variable_does_not_overrule_git():
    with job("BRANCH_NAME=fix"):
        assert Provenance.detect().branch == "main"


def test_a_tag_does_not_rename_the_branch_of_the_same_name():
    git("tag", "main")
    assert Provenance.detect().branch == "main"


@pytest.mark.parametrize(
    "settings",
    [
        "CI=1",
        "TF_BUILD=True",
        "TF_BUILD=True CI=false",
        JENKINS,
        "TEAMCITY_VERSION=2025.3",
        "CODEBUILD_BUILD_ID=shop:b1e6",
        "bamboo_planKey=SHOP-API",
        "GO_PIPELINE_LABEL=12",
        "BUILDER_OUTPUT=/builder/outputs",
    ],
)
def test_no_system_records_a_bare_url(project, service, settings):
    service["/item"] = {"a": 1}
    with job(settings):
        assert [project.run("check", f"{service.url}/item").code for _ in range(2)] == [3, 3]
    assert project.run("check", f"{service.url}/item").code == 0


def accept_in(project, settings):
    project.start({"price": 1})
    with job(settings):
        assert project.check(item={"price": 2}).code == 1
        assert project.accept("--all").code == 0
        assert project.check().code == 0


def exit_code_in(project, settings):
    with job(settings):
        return project.check().code


@pytest.mark.parametrize(
    ("accepting", "other"),
    [
        (pull("eve/shop", "main"), github("push")),
        (pull("eve/shop", "fix"), pull("acme/shop", "fix")),
        (pull("acme/shop", "fix", "pull_request_target"), github("push")),
        (after("pull_request", "eve/shop", "main"), github("push")),
        (merge_request("eve/shop", "main"), "GITLAB_CI=true CI_COMMIT_REF_NAME=main"),
        (
            f"{JENKINS}BRANCH_NAME=stable BRANCH_IS_PRIMARY=true",
            f"{JENKINS}BRANCH_NAME=main BRANCH_IS_PRIMARY=true",
        ),
        (pull("acme/cart", "fix", repository="acme/cart"), queued("Tax (#7)")),
    ],
)
def test_an_accept_stays_where_it_was_made(project, accepting, other):
    accept_in(project, accepting)
    assert exit_code_in(project, other) == 1


@pytest.mark.parametrize(
    ("accepting", "queue"),
    [
        (pull("acme/shop", "fix"), queued("Tax (#7)")),
        (pull("eve/shop", "main"), queued("Tax (#7)")),
        (pull("acme/copy", "fix"), queued("Merge pull request #7 from acme/fix")),
        (github("push", "refs/heads/fix"), queued("Merge pull request #7 from acme/fix")),
        (
            merge_request("acme/shop", "fix"),
            merge_request("acme/shop", "fix", "CI_MERGE_REQUEST_EVENT_TYPE=merge_train"),
        ),
        (
            f"{BUILDKITE}fix {KITE_PULL}acme/shop BUILDKITE_BUILD_URL=https://ci.test/builds/9",
            f"{BUILDKITE}{QUEUE} BUILDKITE_BUILD_URL=https://ci.test/builds/10",
        ),
    ],
)
def test_a_queue_sees_the_pull_requests_accepts(project, either_store, accepting, queue):
    accept_in(project, accepting)
    assert (exit_code_in(project, queue), exit_code_in(project, github("push"))) == (0, 1)


def test_a_stated_branch_is_not_taken_for_the_pull_requests(project):
    accept_in(project, pull("acme/shop", "fix"))
    with job(pull("acme/shop", "fix")):
        project.check("--branch", "main")
    assert exit_code_in(project, queued("Tax (#7)")) == 0


def test_a_forks_accepts_are_promoted_by_its_name(project):
    accept_in(project, pull("eve/shop", "main"))
    assert project.run("promote", "shop.yaml", "--from", "eve:main").code == 0
    assert exit_code_in(project, github("push")) == 0


@pytest.mark.parametrize(
    ("shared", "own"),
    [
        ("GITHUB_ACTIONS=true GITHUB_RUN_ID={}", "GITHUB_RUN_ATTEMPT"),
        ("GITLAB_CI=true CI_PIPELINE_ID={}", "CI_JOB_ID"),
        ("TF_BUILD=True BUILD_BUILDID={}", "SYSTEM_JOBATTEMPT"),
        ("BUILDKITE=true BUILDKITE_BUILD_ID={}", "BUILDKITE_JOB_ID"),
        ("CIRCLECI=true CIRCLE_WORKFLOW_WORKSPACE_ID={}", "CIRCLE_WORKFLOW_ID"),
        (BITBUCKET + "PIPELINE_UUID={}", "BITBUCKET_STEP_RUN_NUMBER"),
        ("TRAVIS=true TRAVIS_BUILD_ID={}", "TRAVIS_JOB_ID"),
        (JENKINS + "BUILD_TAG=jenkins-shop-{}", "EXECUTOR_NUMBER"),
    ],
)
def test_a_retried_job_is_of_the_same_pipeline(shared, own):
    def pipeline(number, attempt):
        with job(f"{shared.format(number)} {own}={attempt}"):
            return Provenance.detect().pipeline

    assert pipeline(1, 1) == pipeline(1, 2) != pipeline(2, 1)


def test_jobs_that_each_merge_a_pull_request_agree_on_its_commit():
    with job(f"{BITBUCKET}BRANCH=fix BITBUCKET_PR_ID=7 BITBUCKET_COMMIT={SHA}"):
        assert Provenance.detect().commit == SHA


KEYS = "pull_request workflow_run merge_group head_commit message head repo ref issue number event"
PAYLOADS = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | st.lists(st.none(), max_size=1),
    lambda inner: st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3),
)


@given(PAYLOADS)
def test_any_payload_gives_a_job(event):
    with job({"GITHUB_ACTIONS": "true", "event": event}):
        assert current_job().is_ci


def test_the_docs_name_every_system():
    page = (Path(__file__).parents[2] / "docs" / "ci.md").read_text(encoding="utf-8")
    assert [name for name in SYSTEMS if name not in page] == []
