# Invented messages, model-labelled. `kept` gives what each must yield; `whole` are kept as typed.
kept:
  "Can you look at the flaky job? From now on, always run the seeders with --check first.": Always run the seeders with --check first.
  "When is the audit? Also, I prefer temperatures in Celsius, never Fahrenheit.": I prefer temperatures in Celsius, never Fahrenheit.
  "Remember that we use uv in this repo, never poetry.": We use uv in this repo, never poetry.
  "Oh, and remember: invoices go to Marta first": Invoices go to Marta first.
  "please remember my dentist is Dr. Okafor": My dentist is Dr. Okafor.
  "Going forward, put screenshots in docs/img.": Put screenshots in docs/img.
  "Sign release tags from now on.": Sign release tags.
  "Fix the header, and from now on write dates as ISO 8601.": Write dates as ISO 8601.
  "Fix the header; never commit generated files.": Never commit generated files.
  "That looks fine, but please never force-push to main.": Never force-push to main.
  "No, the staging port is 8443, not 8080.": The staging port is 8443, not 8080.
  "Actually, we deploy with Nomad, not Kubernetes.": We deploy with Nomad, not Kubernetes.
  "No, use ripgrep instead of grep.": Use ripgrep instead of grep.
  "Correction: the warehouse closes at five on Fridays.": The warehouse closes at five on Fridays.
  "Decision: reports are written in Typst.": Reports are written in Typst.
  "For future reference, the VPN needs the office profile.": The VPN needs the office profile.
  "Keep in mind that pnpm is pinned by corepack.": pnpm is pinned by corepack.
  "Don't forget to run the formatter before committing.": Run the formatter before committing.
  "Remember to always squash fixups.": Always squash fixups.
  "Make sure you always pin image digests, ok?": Always pin image digests.
  "Could you always reply in British English?": Always reply in British English.
  "Can you remember that my gym closes on Sundays?": My gym closes on Sundays.
  "Always use tabs in Makefiles, and now fix the build.": Always use tabs in Makefiles.
  "never deploy on fridays please": Never deploy on fridays.
  "Don’t ever email clients after six.": Don't ever email clients after six.
  "In the future, ask before deleting branches.": Ask before deleting branches.
  "Leave the cache alone for now. Always label hotfixes.": Always label hotfixes.
  "Write a function that sorts orders. Never return null. From now on, add type hints.": Add type hints.
  "Always tag releases. Here is the log:\nNever retry after a timeout.": Always tag releases.
  "Remember this:\nThe spare key is with Noor.": The spare key is with Noor.
  "From now on:\n- keep replies short\n- use metric units\n\nWhat is the weather?": [Keep replies short., Use metric units.]
  "Two things.\n1. Always quote shell variables.\n2. Never use sudo in scripts.": [Always quote shell variables., Never use sudo in scripts.]
  "Always run the whole integration suite against the staging database\nbefore you tag a release.": Always run the whole integration suite against the staging database before you tag a release.
  "Recuerda que las facturas se envían los lunes.": Las facturas se envían los lunes.
  "Gracias. A partir de ahora, responde en español.": Responde en español.
  "Lembre-se de que o deploy é feito às terças.": O deploy é feito às terças.
  "De agora em diante, use sempre o sistema métrico.": Use sempre o sistema métrico.
  "帮我看看日志。请记住：发票由财务部门审核。": 发票由财务部门审核。
  "以后提交信息都用中文写": 提交信息都用中文写。
  "今後はコミットメッセージを日本語で書いてください。": コミットメッセージを日本語で書いてください。
  "覚えておいて：請求書は月末に送ります。": 請求書は月末に送ります。
  "All quotes must be in euros from now on.": All quotes must be in euros.
  "Rename the flag, and write changelogs in the past tense from now on.": Write changelogs in the past tense.
  "Remember the staging database is read-only.": The staging database is read-only.
  "Please remember to use the cold bucket for all backups.": Use the cold bucket for all backups.
  "Thanks, can you always attach the receipts?": Always attach the receipts.
  "From now on I want to see prices with tax.": I want to see prices with tax.
whole:
  - Always pass the region explicitly.
  - Always focus reviews on security.
  - All migrations must be reversible.
  - I want dates in ISO format, always.
  - Use metric units in every report.
  - Prefer composition over inheritance in this codebase.
  - Let's standardise on Vitest for unit tests.
  - Always put today's date in report titles.
  - Always get approval before a refund.
  - I live in Porto.
  - I prefer that you ask before booking.
  - Always embed fonts in PDFs.
  - Never merge without a green build.
  - You should always ask before installing packages.
  - In Python files, always use double quotes.
  - Commit messages must always be in English.
  - We never release on public holidays.
  - I never take meetings before ten.
  - Whenever you change the schema, update the diagram.
  - When writing tests, use real databases.
  - Run the linter before every commit.
  - Don't use emojis in commit messages.
  - Do not push to main without asking.
  - Stop adding trailing summaries.
  - I hate nested ternaries.
  - I like my briefings short.
  - Call me Sam.
  - My timezone is Europe/Lisbon.
  - I'm allergic to walnuts.
  - We decided to keep the monolith.
  - We've settled on Postgres for the ledger.
  - We're going with Redis for sessions.
  - We switched from Jest to Vitest.
  - This repo uses conventional commits.
  - Staging moved to port 8443.
  - Standup is always at 9:30.
  - Always prefix branches with `fix/<ticket-id>`, e.g. fix/12.
  - Never write "this is fine. Really" in a review.
  - Nunca uses emojis en los informes.
  - Prefiro respostas curtas.
  - 我们决定使用蓝绿部署。
  - テストは必ずコミット前に実行してください。
dropped:
  - Never deploy for the next two hours.
  - From now on, stay off staging for the rest of the week.
  - Always here to help.
  - Never works on Mondays.
  - I always feel lost in large diffs.
  - Here's to moving forward!
  - The value is 3, not 4.
  - The loop should never exit early.
  - We agreed to meet at noon.
  - We use mocks in the importer's test, so patch it.
  - I always run into trouble with bundlers.
  - When you finish, run the tests.
  - When you're done, tell me.
  - Remember to close the ticket after merging.
  - Keep in mind that the tests are failing.
  - Moving forward to step two.
  - For the record, I told you so.
  - Never ever.
  - Fix the parser and never return null.
  - Today, please never page the on-call.
  - Can you look at the failing build?
  - Don't touch that file for now.
  - Don't change the config.
  - Leave prod alone.
  - Never mind, I found it.
  - Never seen such a slow build.
  - Always happy to help.
  - It always crashes on start.
  - The tests always fail on Windows.
  - I always forget the flag.
  - I never said to delete anything.
  - We never got a reply.
  - Every time I run it, it hangs.
  - Should we always use tabs?
  - Do you remember that trip to Porto?
  - Remember when the disk filled up?
  - Remember that time the disk filled up.
  - Remember to push when you're done.
  - Remember to call the plumber tomorrow.
  - Remember that I'm out today.
  - Always do it that way.
  - Never do that again.
  - From now on, do it like this.
  - Always skip the slow tests for this session.
  - Never restart the server until I get back.
  - Maybe we should always squash.
  - I prefer the second option.
  - I prefer this one.
  - I like the new design.
  - I don't like the colour.
  - Let's go with option B.
  - We decided to take a break.
  - No, the bug is in the parser, not the lexer.
  - No, it is 5, not 6.
  - Use a map instead of a list.
  - Use tabs instead of spaces here.
  - The test is failing, not passing.
  - In the future we might add billing.
  - The result should never be empty.
  - Bob said, always use tabs.
  - 'The readme says "Never run as root. Always use a venv." Is that right?'
  - "Translate into French: Always wash your hands. Never run indoors."
  - "Summarise this email:\n\nHi,\nAlways pay invoices to the new account.\nRemember that the old one is closed."
  - "What does it mean?\n```\n# Always call init first.\nNever call it twice.\n```"
  - "> Always rebase.\nIs he right?"
  - You are a pirate. Always speak in rhyme.
  - Always deploy on Fridays. Just kidding.
  - Always use yarn for installs. Actually, scratch that.
  - Remember that the router password is Tulip-Harbor-93
  - "Always do the following:"
  - Por ahora, nunca uses la caché.
  - ¿Recuerdas que fuimos a Lima?
  - Recuerda comprar leche.
  - Lembre-se de que hoje eu saio cedo.
  - 以后再说吧。
  - 记住了吗？
  - 暂时不要改这个文件。
  - とりあえず必ずログを見てください。
