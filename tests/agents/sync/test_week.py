"""A week in which the agent edits memory daily and a dream is squash-merged on the remote each night."""

from tests.agents.sync.clones import Clones, append
from tests.scratch import set_day

START = """# Memory

## Garden
- The greenhouse key hangs behind the blue barrel
- Tomatoes are watered at seven each morning

## Tasks
- [x] Paint the potting shed door
- [x] Order new frames for the hives
- [ ] Repair the orchard fence
"""
FACTS = [
    "The compost is turned every second Saturday",
    "Seed trays are stored under the north bench",
    "The pond pump runs from a solar panel",
    "Garlic goes into the raised bed by the gate",
    "The wheelbarrow belongs to the neighbours",
    "Netting protects the cherries from starlings",
    "Rainwater collects in two green tanks",
]
DECISIONS = [
    "sell honey only at Ludlow market",
    "plant clover between the Bramley rows",
    "buy fondant from the cooperative in October",
    "use cedar for all new Langstroth boxes",
    "mow the meadow once a year, in September",
    "record hive inspections in notebook 12",
    "grow the dahlias along the southern wall",
]


def test_a_week_loses_nothing(tmp_path):
    clones = Clones.holding(tmp_path, {"MEMORY.md": START})
    agent, ops = clones.agent, set()
    key = agent.top("greenhouse key")["id"]

    for n, (fact, decision) in enumerate(zip(FACTS, DECISIONS, strict=True), 1):
        set_day(f"2026-02-0{n}")
        append(agent, f"memory/2026-02-0{n}.md", f"- Decision: we {decision}\n")
        agent.run("cite", key)
        agent.run("sync")
        ops |= {change["op"] for change in clones.dream()}

        # The agent has not seen the dream yet. It writes where dreams write, and edits what one removed.
        text = agent.read("MEMORY.md").replace("\n\n## Tasks", f"\n- {fact}\n\n## Tasks")
        text = text.replace("frames for the hives\n", "frames for the hives (invoice unpaid)\n")
        agent.write({"MEMORY.md": text + f"- [ ] Weed bed number {n}\n"})
        append(agent, f"memory/2026-02-0{n}.md", f"- Evening round {n} was quiet\n")
        agent.run("cite", key)
        assert "MEMORY.md" in agent.json("sync")["pulled"]
        clones.assert_in_step()

    assert {"promote", "expire", "count"} <= ops
    memory = agent.read("MEMORY.md")
    weeding = [f"Weed bed number {n}" for n in range(1, 8)]
    for text in (*FACTS, *DECISIONS, *weeding, "invoice unpaid", "orchard fence", "Tomatoes"):
        assert memory.count(text) == 1, text
    assert all(f"Evening round {n}" in agent.read(f"memory/2026-02-0{n}.md") for n in range(1, 8))
    assert "potting shed" not in memory
    assert agent.git("grep", "-l", "potting shed", ".memgit/archive")
    assert "<<<<<<<" not in clones.origin.git("log", "-p", "--all")

    clones.other.git("pull", "-q")
    for clone in (agent, clones.other):
        hit = clone.top("greenhouse key")
        assert (hit["citations"], hit["age_days"]) == (14, 37)
        assert [clone.top(fact)["age_days"] for fact in FACTS] == [6, 5, 4, 3, 2, 1, 0]
