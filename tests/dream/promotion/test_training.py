import json
import re
from dataclasses import replace

from memgit.dream.promotion import cues, training
from memgit.dream.promotion.miner import Classifier, shipped_classifier
from memgit.memory.document import Document
from memgit.memory.kinds import Kind

LOG = """\
- The kiln only fires on the night tariff, because days cost double.
- Sent three parcels to the gallery in town.
- The glaze must rest overnight, otherwise it streaks.
- Checked the shelves and tested the new wheel.
"""


def labelled(repository, keep):
    document = Document("memory/2026-03-01.md", LOG.encode(), Kind.LOG)
    return training.LabelledLog(repository, document, frozenset(keep), frozenset())


def scores(picks, repository):
    return {p.mined.reading.entry.line: p.mined.score for p in picks if p.log.repository == repository}


def test_the_model_follows_its_labels():
    for keep, other in ((1, 2), (2, 1)):
        logs = [labelled("a", {keep, keep + 2})] * 5
        scored = scores(training.picks(logs, training.fit(logs)), "a")
        assert scored[keep] > 0.5 > scored[other]


def test_a_held_out_repository_s_labels_do_not_reach_its_scores():
    others = [labelled("a", {1, 3}), labelled("b", {1})]
    one, another = (training.held_out_picks([*others, labelled("c", keep)]) for keep in ({1}, {2, 4}))
    assert scores(one, "c") == scores(another, "c")
    assert scores(one, "a") != scores(another, "a")


def test_unread_lines_are_not_counted():
    log = replace(labelled("a", {1}), unread=frozenset({3}))
    assert sorted(scores(training.picks([log], training.fit([log])), "a")) == [1, 2, 4]


def test_the_threshold_shuts_out_what_held_out_labels_reject():
    logs = [labelled("a", {1, 3}), labelled("b", {1, 3})]
    classifier = training.train(logs)
    assert sorted(scores(training.picks(logs, classifier), "a")) == [1, 3]
    assert Classifier(**json.loads(classifier.as_json())) == classifier


def test_the_shipped_model_weighs_every_word_list_and_holds_no_text():
    weights = shipped_classifier().weights
    assert {f"says:{name}" for name in (*cues.ANYWHERE, *cues.OPENING_A_CLAUSE)} <= weights.keys()
    assert {f"under:{name}" for name in cues.IN_A_TITLE} <= weights.keys()
    assert all(re.fullmatch(r"(says|holds|words|shape|label|under|within):\w+", n) for n in weights)
