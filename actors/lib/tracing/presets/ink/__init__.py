"""Tells ink from paper, for the presets `lineart` and `centerline`.

`separation` is the driver. `paper` works out how bright the sheet would be in each place without ink, which takes out
uneven light. A pixel's depth is how far below that it lies, as a share. Otsu's threshold tells the depth of real ink
from that of stains and grain, and `cover` turns depths into the share of each pixel that ink covers. If the settings
ask for colours, `pens` sorts the ink by hue. Most of this runs on grids of cells, with the filters in `grids`.
"""
