"""What onboarding records, and what becomes of that when it runs again."""

from devtwin.model.events import RecordContent
from devtwin.verbs.records import origins


def test_onboarding_again_supersedes_only_what_changed(repo):
    tip, store = repo.tip(), repo.store()
    before = {record.title: record.id for record in store.init().onboarded.records}
    assert repo.tip() == tip

    repo.replace("README.md", "small", "large")
    repo.commit()
    planned = store.onboard(dry_run=True)
    assert repo.tip() == tip
    done = store.onboard()
    assert (done.superseded, done.created) == ((before["Atlas"],), planned.created)
    assert {record.freshness for record in store.context_brief().records} == {"current"}
    assert store.list_records().total == len(before)


def test_onboarding_follows_a_file_that_goes_and_comes_back(repo):
    store, makefile = repo.store(), repo.read("Makefile")
    (repo.path / "Makefile").unlink()
    repo.commit()
    (gone,) = store.onboard().retired
    repo.write("Makefile", makefile)
    repo.commit()
    (back,) = store.onboard().created
    assert store.record(gone).body == store.record(back).body == "make test  # Run the tests"


def test_onboarding_does_not_bring_back_what_a_person_retired(repo):
    store = repo.store()
    store.retire(store.list_records(kind="brief").items[0].id)
    assert store.onboard().created == ()


def test_an_extra_document_is_remembered(repo):
    repo.run("project", "onboard", "--doc", "docs/style.md")
    repo.replace("docs/style.md", "sales team", "customer")
    assert list(repo.store().onboard().skipped) == ["docs/style.md"]
    repo.commit()
    (new,) = repo.store().onboard().created
    assert "customer" in repo.store().record(new).body


def test_onboarding_passes_over_a_credential_and_a_link_out_of_the_repository(plain_repo, tmp_path):
    (tmp_path / "private.md").write_text("# Announce the merger\ntest:\n")
    (plain_repo.path / "justfile").symlink_to(tmp_path / "private.md")
    plain_repo.write("README.md", f"# Atlas\n\nLog in to the service with AKIA{'Z' * 16} today.\n")
    plain_repo.commit()
    done = plain_repo.store().init().onboarded
    assert "AWS access key" in done.skipped["README.md"]
    assert {record.kind for record in done.records} == {"command"}
    assert "merger" not in plain_repo.run("export")


def test_onboarding_quotes_no_uncommitted_text(plain_repo):
    plain_repo.write("justfile", "secret:\n    true\n")
    plain_repo.replace("README.md", "small", "secret")
    done = plain_repo.store().init().onboarded
    assert sorted(done.skipped) == ["README.md", "justfile"]
    assert "secret" not in plain_repo.git("log", "-p", "refs/devtwin/log")
    assert [r.freshness for r in done.records if r.kind == "brief"] == ["needs-revalidation"]


def test_onboarding_again_keeps_a_dispute_of_text_that_did_not_change(repo):
    store = repo.store()
    store.dispute(store.list_records(kind="brief").items[0].id, note="it is not small")
    repo.write("README.md", repo.read("README.md") + "\n## Licence\n\nMIT.\n")
    repo.commit()
    store.onboard()
    (now,) = store.list_records(kind="brief").items
    assert (now.status, now.note, now.freshness) == ("disputed", "it is not small", "current")


def test_an_agents_onboarding_leaves_a_confirmed_record_to_a_person(repo):
    confirmed = repo.store().confirm(repo.store().list_records(kind="brief").items[0].id)
    repo.replace("README.md", "small", "large")
    repo.commit()
    done = repo.json("project", "onboard", env={"CODEX_THREAD_ID": "1"})
    assert "a person confirmed it" in done["skipped"]["README.md"]
    assert repo.store().record(confirmed.id).live


def test_a_readme_may_be_a_link_and_an_unborn_branch_retires_nothing(repo):
    repo.git("mv", "README.md", "docs/about.md")
    (repo.path / "README.md").symlink_to("docs/about.md")
    repo.commit()
    assert "Atlas" in [record.title for record in repo.store().onboard().records]
    repo.git("checkout", "-q", "--orphan", "empty")
    assert repo.store().onboard().retired == ()


def test_init_sheds_the_guide_excerpts_of_the_first_release_whatever_else_is_unreadable(repo):
    store, content = repo.store(), RecordContent(kind="fact", title="From CLAUDE.md")
    add = origins.next_version("onboard:team/:guide:claude", content, None, project="team.atlas")
    with store.write(via="onboard") as draft:
        draft.add(add, contents=(content,))
    repo.write("package.json", "{")
    repo.commit()
    assert repo.store().init().onboarded.retired == (add.id,)
    assert "Agents read the guide itself" in repo.store().record(add.id).note


def test_a_package_of_a_workspace_uses_the_lock_file_above_it(repo):
    repo.write("pnpm-lock.yaml", "")
    repo.write("apps/web/package.json", '{"scripts": {"test": "vitest"}}')
    repo.commit()
    (record,) = repo.store().onboard(folder="apps/web").records
    assert record.body.startswith("pnpm install")
