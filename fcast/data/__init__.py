"""From sources to a panel: fetching, reading, calendars and repairs."""
