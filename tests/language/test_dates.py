from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memgit.language.dates import find_dates, find_deadline, find_relative_dates

WRITTEN = date(2026, 3, 1)


@pytest.mark.parametrize(
    ("words", "day"),
    [
        ("2026-03-05", "2026-03-05"),
        ("2026/3/5", "2026-03-05"),
        ("Mar 5", "2026-03-05"),
        ("Mar. 5th", "2026-03-05"),
        ("March 5, 2024", "2024-03-05"),
        ("Dec 20", "2025-12-20"),
        ("Mar 5-9", "2026-03-09"),
        ("5 March", "2026-03-05"),
        ("5th of March 2027", "2027-03-05"),
        ("5 de março de 2026", "2026-03-05"),
        ("12 de abril", "2026-04-12"),
        ("3月5日", "2026-03-05"),
        ("2025年12月1日", "2025-12-01"),
        ("25/12/2026", "2026-12-25"),
        ("12/25/2026", "2026-12-25"),
        ("05.11.2026", "2026-11-05"),
    ],
)
def test_each_form_is_read(words, day):
    (mention,) = find_dates(f"Seen ({words}).", WRITTEN)
    assert (mention.start, mention.end, str(mention.date)) == (6, 6 + len(words), day)


@pytest.mark.parametrize(
    "text",
    [
        "Scored 3/5",
        "memory/2026-03-05.md",
        "2026-03-05-retro.md",
        "model-2024-08-06",
        "Feb 30",
        "2026-13-01",
        "Step 5 may fail",
        "10 marketing posts",
        "In March 2026",
    ],
)
def test_look_alikes_are_no_dates(text):
    assert find_dates(text, WRITTEN) == []


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("The grant report is due Mar 5.", "2026-03-05"),
        ("**Deadline:** 2026-02-20", "2026-02-20"),
        ("The tax return is due Dec 1.", "2026-12-01"),
        ("Renew the domain by March 9", "2026-03-09"),
        ("The form must be submitted by 9 March", "2026-03-09"),
        ("The completed form is due Mar 4.", "2026-03-04"),
        ("Dentist on 2026-03-12 at 10:00", "2026-03-12"),
        ("Due Mar 5, extended to Mar 20", "2026-03-20"),
        ("The launch was moved to April 2", "2026-04-02"),
        ("Ship the importer by Q2 2026", "2026-06-30"),
        ("The certificate expires in April 2026", "2026-04-30"),
        ("报告3月5日截止", "2026-03-05"),
        ("O prazo é 5 de março", "2026-03-05"),
        ("The office opened on 2025-06-01.", None),
        ("The office opened on June 1.", None),
        ("The report was due Feb 5.", None),
        ("The outage was due to a bad deploy on Feb 5.", None),
        ("✅ Grant report, due Mar 5", None),
        ("Grant report due Mar 5. Submitted.", None),
        ("~~The report is due Mar 5~~", None),
        ("Ines's birthday is March 5.", None),
        ("Taxes are due April 15 every year.", None),
        ("Effective 2026-04-01, invoices go to Taro.", None),
        ("Prefers tea (2026-03-02)", None),
    ],
)
def test_deadlines(text, day):
    deadline = find_deadline(text, WRITTEN)
    assert (deadline and str(deadline.date)) == day


@pytest.mark.parametrize(
    ("text", "repaired"),
    [
        ("The lease was signed yesterday.", "The lease was signed on 2026-02-28."),
        ("Yesterday we switched banks.", "On 2026-02-28 we switched banks."),
        ("The mailer has been down since yesterday.", "The mailer has been down since 2026-02-28."),
        ("Taro joined three days ago.", "Taro joined on 2026-02-26."),
        ("We signed the lease today.", "We signed the lease on 2026-03-01."),
        ("The boiler broke this morning.", "The boiler broke on the morning of 2026-03-01."),
        ("The audit is tomorrow.", "The audit is on 2026-03-02."),
        ("The draft is due tomorrow.", "The draft is due 2026-03-02."),
        ("El contrato se firmó ayer.", "El contrato se firmó el 2026-02-28."),
        ("O contrato foi assinado ontem.", "O contrato foi assinado em 2026-02-28."),
        ("合同昨天签了。", "合同2026-02-28签了。"),
    ],
)
def test_a_real_relative_date_has_exact_wording(text, repaired):
    (found,) = find_relative_dates(text, WRITTEN)
    assert text[: found.start] + found.wording + text[found.end :] == repaired
    assert find_relative_dates(repaired, WRITTEN) == []


@pytest.mark.parametrize(
    "text",
    ["We moved offices last week.", "The audit starts next Tuesday.", "Yesterday's deploy broke the mailer."],
)
def test_a_rough_one_has_none(text):
    (found,) = find_relative_dates(text, WRITTEN)
    assert found.wording is None


@pytest.mark.parametrize(
    "text",
    [
        "Read today's and yesterday's notes before starting.",
        "Yesterday's notes are loaded at the start.",
        "Summarise what happened yesterday.",
        "Each morning, list the jobs that failed yesterday.",
        "The digest lists tickets closed yesterday.",
        "If it failed yesterday, retry.",
        "Today we use Postgres.",
        "Only Linux is supported today.",
        "We started on SQLite but today it is Postgres.",
        'She said "I sent it yesterday" as a joke.',
        "Run `date -d yesterday`, which was handy.",
        "The lease was signed yesterday (2026-02-28).",
        "Invoices went out in the last week of the month.",
        "Never put off until tomorrow what is due.",
    ],
)
def test_standing_uses_are_left_alone(text):
    assert find_relative_dates(text, WRITTEN) == []


@given(st.text("0123456789-/. 月日Marchſdue"))
def test_spans_are_ordered_and_apart(text):
    edges = [edge for mention in find_dates(text, WRITTEN) for edge in (mention.start, mention.end)]
    assert edges == sorted(edges)
