"""How much a file may hold. Constants only, so that any process can import this cheaply."""

MEGABYTE = 1_000_000

SIZES = (320, 800, 1600)
"""The longest side, in pixels, of each rendition of a picture."""

UPLOAD_BYTES = 2_000 * MEGABYTE
"""One upload from a browser, such as a zip or a vote log."""
PICTURE_BYTES = 100 * MEGABYTE
LIST_BYTES = 50 * MEGABYTE
WORKBOOK_BYTES = 200 * MEGABYTE

RECORDING_BYTES = 1_000 * MEGABYTE
"""A sound or a video."""
PDF_BYTES = 200 * MEGABYTE
TEXT_BYTES = MEGABYTE
SOUND_SECONDS = 60 * 60
VIDEO_SECONDS = 15 * 60
VIDEO_PIXELS = 8192 * 4320
PAGES = 100
CONVERSION_MEMORY = 2_000 * MEGABYTE
CONVERSION_PAUSE_SECONDS = 60
"""For a conversion to go without any progress, as on one page."""

PIXELS = 70_000_000
JPEG_PIXELS = 210_000_000
"""A baseline JPEG is decoded at as little as an eighth of its width, so it may be larger."""
FRAMES = 1_000
ANIMATION_PIXELS = 120_000_000
"""Width × height × frames."""

ENTRY_MEMORY = 550 * MEGABYTE
"""To prepare a visitor's picture. A phone's heaviest, a HEIC panorama, takes about 500."""
ENTRY_SECONDS = 30
ENTRY_RENDITION_BYTES = 20 * MEGABYTE
"""All sizes together. Only an animation comes near."""
ENTRY_WAIT_SECONDS = 60
ENTRIES_WAITING = 64
"""In each web worker."""

ZIP_MEMBERS = 50_000
ZIP_EXPANSION = 100
"""How many times its own size a zip may unpack to. Photos shrink by 1, spreadsheets by 10."""
ZIP_ALLOWANCE = 100 * MEGABYTE
"""What any zip may unpack to, however small it is."""

SHEET_CELLS = 20_000_000
"""Rows × columns of the rectangle around a sheet's values, summed over the sheets."""
WORKBOOK_MEMORY = 2_000 * MEGABYTE
WORKBOOK_SECONDS = 120

ITEMS = 250_000
SORTED_ITEMS = 5_000
"""Where voters sort, each click stores its voter's whole list."""
LIST_ROWS = 2_000_000
"""Empty rows included: a spreadsheet may save a million of them."""
VOTES = 10_000_000
VOTERS = 2_000_000
"""Also the groups of a log."""
COLUMNS = 20_000
"""More than a spreadsheet can hold."""
ROW_LENGTH = 10_000_000
"""Characters in a CSV row or a JSON record. Arena logs carry whole conversations."""

TITLE_LENGTH = 500
DESCRIPTION_LENGTH = 100_000
TEXT_LENGTH = 100_000
"""Of a long text or a prompt."""
ENTRY_DESCRIPTION_LENGTH = 2_000
NAME_LENGTH = 200
LINK_LENGTH = 2_000
