# What the site holds. `story.py` derives the rest (authors, dates, comments, file contents) from these names.
# An issue is "label: title". The first pull request of a repository is merged, and the others are open.
users:  # handle: location
  pilot: Lisbon
  otter: Oslo
  heron: Nairobi
  lynx: Tallinn
  marten: Quito
  finch: Osaka
  badger: Leeds
  gecko: Manila
  walrus: Halifax
  ibis: Cairo
  puffin: Reykjavik
  tapir: Lima
  wombat: Hobart

organisations:
  harbor:
    description: Software for ferries and ports
    location: Rotterdam
    teams: {backend: [otter, heron, lynx], design: [marten, finch], support: [badger]}
  orchard:
    description: Tools for fruit growers
    location: Valencia
    teams: {firmware: [gecko, walrus], research: [ibis, otter, puffin, finch], sales: [tapir]}
  summit:
    description: Apps for walkers and climbers
    location: Innsbruck
    teams: {mobile: [wombat, lynx, tapir, heron, badger], mapping: [puffin], community: [marten, walrus]}

labels:  # name: colour
  bug: ee0701
  docs: 0075ca
  feature: 84b6eb
  performance: fbca04
  question: cc317c
  security: 5319e7
  urgent: b60205

repositories:
  harbor/ferry-api:
    description: Timetables and bookings for island ferries
    topics: [rest, timetable]
    milestones: [Winter schedule, Online booking, Freight]
    releases: {v1.0.0: Anchor, v1.1.0: Buoy, v1.2.0: Compass}
    commits: [Add the crossing model, Validate passenger counts, Cache the timetable]
    pulls: [Return fares in cents, Add a vehicle deck endpoint, Retry failed payments]
    issues:
      - "bug: Sunday sailings are missing"
      - "feature: Allow bicycles on a booking"
      - "docs: Explain the fare classes"
      - "security: Booking codes can be guessed"
      - "bug: Refund is paid twice"
      - "performance: Timetable search is slow"
      - "question: Are pets counted as passengers"
      - "feature: Send a reminder before departure"
      - "bug: Child fare ignores the age limit"
      - "docs: List the error codes"
      - "feature: Waiting list for full crossings"
      - "bug: Arrival time is off by an hour"
  harbor/tide-tables:
    description: Tide predictions from harmonic constants
    topics: [ocean, forecast]
    milestones: [Atlantic stations, Storm surges, Printable tables]
    releases: {v0.3.0: Ebb, v0.4.0: Flood, v0.5.0: Neap}
    commits: [Read station constants, Compute high water, Round heights to centimetres, Handle leap years]
    pulls: [Support feet as a unit, Plot the tidal curve, Drop the old station list]
    issues:
      - "feature: Show the phase of the moon"
      - "bug: Negative heights are clipped"
      - "question: Which datum is used"
      - "performance: A year of predictions takes minutes"
      - "docs: Describe the station file"
      - "bug: Double high water is reported once"
      - "feature: Export to a calendar"
      - "security: Station names are not escaped"
      - "bug: Crash on an unknown station"
  harbor/dock-ui:
    description: Berth planning board for port staff
    topics: [dashboard, planning]
    milestones: [Touch screens, Night shift, Crane view]
    releases: {v2.0.0: Bollard, v2.1.0: Capstan, v2.1.1: Davit}
    commits: [Draw the quay, Drag ships between berths]
    pulls: [Highlight late arrivals, Add keyboard shortcuts, Translate the toolbar]
    issues:
      - "bug: Long ship names overlap"
      - "feature: Dark theme for the control room"
      - "performance: Board stutters with many ships"
      - "bug: Undo forgets the last move"
      - "docs: Add screenshots to the guide"
      - "question: Can two ships share a berth"
      - "security: Session never expires"
      - "feature: Print the daily plan"
      - "feature: Filter by cargo type"
      - "bug: Zoom resets after a refresh"
  orchard/seed-bank:
    description: Catalogue of stored seeds and cuttings
    topics: [inventory, botany]
    milestones: [Barcode labels, Public catalogue, Cold storage]
    releases: {v3.0.0: Acorn, v3.1.0: Bramble, v3.2.0: Clover}
    commits: [Define the accession record, Track germination tests, Import the paper ledger, Index Latin names, Merge duplicate lots]
    pulls: [Record the shelf of each jar, Attach photos to a variety, Warn before seeds expire]
    issues:
      - "docs: Document the import format"
      - "bug: Accents are lost in variety names"
      - "feature: Lend seeds to other banks"
      - "bug: Stock can go below zero"
      - "security: Guests can edit records"
      - "question: How are hybrids named"
      - "performance: Export runs out of memory"
      - "feature: Search by flowering month"
      - "docs: Write a backup checklist"
      - "bug: Jar weight is shown in ounces"
      - "question: Is there a limit on lot size"
  orchard/harvest-cli:
    description: Command line log of picked crates
    topics: [terminal, farming]
    milestones: [Apple season, Payroll, Offline sync]
    releases: {v0.8.0: Damson, v0.9.0: Elder, v0.9.1: Fig}
    commits: [Parse the crate command, Sum weights by row, Colour the summary]
    pulls: [Add shell completion, Read the scale over USB, Rename the tally command]
    issues:
      - "bug: Totals skip the last row"
      - "question: Does it run on a phone"
      - "feature: Grade fruit by size"
      - "docs: Help text lacks examples"
      - "performance: Start-up takes three seconds"
      - "bug: Empty crates are counted"
      - "feature: Weekly report by picker"
      - "security: Token is written to the log"
  orchard/frost-alert:
    description: Warns growers before a cold night
    topics: [sensors, weather]
    milestones: [Text messages, Solar probes, Spring trial]
    releases: {v1.4.0: Glaze, v1.5.0: Hoar, v1.6.0: Icicle}
    commits: [Poll the field probes, Estimate the dew point, Silence repeated alarms, Log battery voltage]
    pulls: [Average readings over ten minutes, Start the wind machines, Calibrate probes remotely]
    issues:
      - "feature: Call a second number if nobody answers"
      - "bug: Alarm fires at noon"
      - "security: Probes accept unsigned updates"
      - "bug: Fahrenheit threshold is ignored"
      - "docs: Add a wiring diagram"
      - "performance: Radio drains the battery"
      - "question: How high should a probe hang"
      - "bug: Lost probe raises no warning"
      - "feature: Chart of last night"
      - "performance: History page loads slowly"
      - "docs: Explain the quiet hours"
      - "feature: Separate limits for each field"
      - "bug: Humidity reads above 100"
  summit/trail-map:
    description: Offline maps of mountain paths
    topics: [maps, hiking]
    milestones: [Contour lines, Route sharing, Ski tours]
    releases: {v4.0.0: Arete, v4.1.0: Boulder, v4.2.0: Cairn}
    commits: [Render vector tiles, Snap routes to paths]
    pulls: [Shade steep slopes, Import GPX tracks, Show drinking water]
    issues:
      - "performance: Tiles fill the storage"
      - "bug: North arrow points south"
      - "feature: Mark huts that are open"
      - "question: Where does the height data come from"
      - "bug: Ascent is counted twice on loops"
      - "security: Shared links reveal the home address"
      - "docs: Publish the map legend"
      - "feature: Estimate walking time"
      - "bug: Bridges vanish when zoomed out"
      - "question: Can I use my own tiles"
  summit/gear-list:
    description: Packing lists that add up the weight
    topics: [checklist, camping]
    milestones: [Group trips, Food planner, Gear library]
    releases: {v0.1.0: Gaiter, v0.2.0: Hammock, v0.2.1: Lantern}
    commits: [Store items and weights, Group items by bag, Tick off packed items, Copy an old list, Sort by heaviest]
    pulls: [Convert grams and pounds, Split a tent between people, Suggest forgotten items]
    issues:
      - "feature: Templates for winter trips"
      - "docs: Say how to share a list"
      - "bug: Worn clothes count as carried"
      - "security: Private lists appear in search"
      - "question: Should water be included"
      - "bug: Deleting a bag loses its items"
      - "performance: Typing lags in long lists"
      - "feature: Remind me to wash the sleeping bag"
      - "bug: Quantity resets to one"

# Each comment of an issue is by a different person.
remarks:
  - I see the same on the latest release.
  - This came up again at the weekly meeting.
  - Two customers asked about this last month.
  - I can take a look after the next release.
  - We should add a test for this.
  - Is there a workaround in the meantime?
  - The old system had this too.
