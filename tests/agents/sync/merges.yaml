# Each case is base, ours, theirs and the merge. `|` stands for a line break.
both append at one place: ["- a|", "- a|- ours|", "- a|- theirs|", "- a|- theirs|- ours|"]
both append the same: ["- a|", "- a|- same|- b|", "- a|* same|", "- a|- same|- b|"]
both create the file: ["", "# Log||- ours|", "# Log||- theirs|", "# Log||- theirs|- ours|"]
no final line break: ["- a", "- a|- ours", "- a|- theirs", "- a|- theirs|- ours"]
removed beside an edit: ["- a|- port is 80|- c|", "- a|- port is 81|- c|", "- port is 80|", "- port is 81|"]
replaced beside an edit:
  ["- port is 80|- host is elm|", "- port is 81|- host is elm|", "- port is 80|- host is oak|", "- port is 81|- host is oak|"]
an edit outlives a removal: ["- a|- [ ] renew the cert|", "- a|- [x] renew the cert|", "- a|", "- a|- [x] renew the cert|"]
reformatting does not: ["- a|- old|", "* a|* old|", "- a|", "* a|"]
an edit beats rewrapping: ["- the port is 80|", "- the port|  is 80|", "- the port is 81|", "- the port is 81|"]
a removal follows a move:
  ["## A|- the old queen was sold|- a|## B|- b|", "## A|- a|## B|- b|- the old queen was sold|", "## A|- a|## B|- b|", "## A|- a|## B|- b|"]
a removal survives reordering: ["- a|- b|- c|", "- c|- b|- a|", "- a|- c|- d|", "- c|- a|- d|"]
their reordering stands: ["- a|- b|", "- a|- b|- c|", "- b|- a|", "- b|- a|- c|"]
an entry stays out of a new section:
  ["## A|- a|", "## A|- a|- ours|", "## A|- a||## New|- n|", "## A|- a|- ours||## New|- n|"]
both open the same section:
  ["# T|", "# T||## New|- ours|", "# T||## New|- theirs|", "# T||## New|- theirs|- ours|"]
a subsection keeps its parent:
  ["# T|## A|- a|", "# T|## A|- a|### Sub|- s|", "# T|## A|- a|## B|- b|", "# T|## A|- a|### Sub|- s|## B|- b|"]
a new child keeps its parent: ["- a|", "- a|  - child|", "- a|- b|", "- a|  - child|- b|"]
a new child saves a removed parent:
  ["- a|- p|  - old|", "- a|- p|  - old|  - new|", "- a|", "- a|- p|  - new|"]
a new entry saves a removed heading:
  ["## A|- a|## B|- b|", "## A|- a|## B|- b|- new|", "## A|- a|", "## A|- a|## B|- new|"]
a renamed heading takes their entry:
  ["## Hives|- a|- b|", "## Bees|- a|- b|", "## Hives|- a|- b|- c|", "## Bees|- a|- b|- c|"]
setext headings: ["A|===|- a|", "A|===|- a|- ours|", "A|===|- a||B|===|- b|", "A|===|- a|- ours||B|===|- b|"]
equal texts under two headings:
  ["## A|- Status: up|## B|- Status: up|", "## A|- Status: down|## B|- Status: up|", "## A|- Status: up|## B|", "## A|- Status: down|## B|"]
paragraphs stay apart: ["# T|", "# T|Our words.|", "# T|- theirs|", "# T|- theirs||Our words.|"]
a log of plain lines: ["9:00 woke|", "9:00 woke|9:10 ours|", "9:00 woke|9:20 theirs|", "9:00 woke|9:20 theirs|9:10 ours|"]
two lines of one code block:
  ["```|a=1|b=2|```|", "```|a=3|b=2|```|", "```|a=1|b=4|```|", "```|a=3|b=4|```|"]
an edit into their very words: ["- port is 80|- z|", "- port is 81|- z|", "- port is 80|- z|- port is 81|", "- port is 81|- z|"]
comments and rules stay: ["- a||---||<!-- c -->|", "- a|- b||---||<!-- c -->|", "- a||---||<!-- c -->|<!-- d -->|", "- a|- b||---||<!-- c -->|<!-- d -->|"]
records arrive above an edit:
  ["- a|", "- z|- a|", "---|memgit:|  m000000000001: {citations: 1}|---|- a|", "---|memgit:|  m000000000001: {citations: 1}|---|- z|- a|"]
records by id:
  - "---|memgit:|  m000000000001: {citations: 1}|  m000000000002: {citations: 1}|---|- a|"
  - "---|memgit:|  m000000000001: {citations: 2, pinned: true}|  m000000000002: {citations: 1}|---|- a|"
  - "---|memgit:|  m000000000001: {citations: 5}|  m000000000003: {citations: 1}|---|- a|"
  - "---|memgit:|  m000000000001: {citations: 5, pinned: true}|  m000000000003: {citations: 1}|---|- a|"
new counts outlive a rewrite that drops the frontmatter:
  - "---|memgit:|  m000000000001: {citations: 1}|---|- a|"
  - "- a|- b|"
  - "---|memgit:|  m000000000001: {citations: 2}|---|- a|"
  - "---|memgit:|  m000000000001: {citations: 2}|---|- a|- b|"
frontmatter field by field:
  - "---|name: a|description: old|---|Text.|"
  - "---|name: a|description: new|---|Text.|"
  - "---|name: b|description: old|memgit:|  m000000000001: {citations: 2}|---|Text.|"
  - "---|name: b|description: new|memgit:|  m000000000001: {citations: 2}|---|Text.|"
an entry that both sides moved stays in both places:
  ["## Old|- a|- b|- c|- up|", "## Ours|- up|", "# Top|## Old|- up|", "## Ours|- up|# Top|## Old|- up|"]
