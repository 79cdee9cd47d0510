"""Simulated E. coli counts from stormwater biofilter columns. Nothing here was measured.

The design follows Lai et al. (2022), doi:10.31436/iiumej.v23i2.2173: four grasses, four filter
depths, and repeated doses. The numbers come from the model below, not from that paper.
"""

import numpy as np

DEPTHS = (150, 250, 350, 450)
DOSES = 6
# Denser roots strain out more bacteria: log removal per metre of filter.
FILTER_COEFFICIENTS = {"Cow": 5.3, "Pearl": 4.9, "Philippine": 4.7, "Japanese": 4.55}
COUNTING_ERROR = 0.06
UNITS = {"depth": "mm", "inflow": "CFU/100 mL", "outflow": "CFU/100 mL"}


def simulate(seed=0):
    """Columns by name. Removal is first-order in depth, less what short-circuits a thin bed."""
    random = np.random.default_rng(seed)
    design = [(g, d) for g in FILTER_COEFFICIENTS for d in DEPTHS for _ in range(DOSES)]
    grass, depth = (np.array(column) for column in zip(*design, strict=True))
    inflow = np.round(10 ** random.uniform(3.6, 5.0, len(design)), -2)

    coefficient = np.array([FILTER_COEFFICIENTS[name] for name in grass])
    # A heavy dose fills attachment sites, so a smaller share of it is held back.
    crowding = 1 - 0.07 * (np.log10(inflow) - 4.3)
    passing = 10 ** (-coefficient * crowding * depth / 1000)
    # Root channels reach through a shallow bed, by a different amount at each dose.
    bypass = 0.5 * np.exp(-(depth - 150) / 25) * random.uniform(0, 1, len(design))
    outflow = inflow * (bypass + (1 - bypass) * passing)
    counted = np.round(outflow * 10 ** random.normal(0, COUNTING_ERROR, len(design)))
    return {"grass": grass, "depth": depth, "inflow": inflow, "outflow": counted}
