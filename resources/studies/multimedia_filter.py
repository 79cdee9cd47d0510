"""Simulated runs of a sand and activated-carbon filter. Nothing here was measured.

The inputs and their ranges follow Naseer et al. (2010), doi:10.4236/jep.2010.14051. The numbers
come from clean-bed filtration theory with ripening and breakthrough, not from that paper.
"""

import numpy as np
from scipy.stats import qmc

RUNS = 115
TIMES = (0, 2100, 4200, 6300, 8400)
CARBON_DEPTH = 0.2
# What is set for a run: lowest, highest, and the decimals that it is recorded with.
SETTINGS = {
    "flow": (500, 1300, -1),
    "feed": (2750, 34000, -1),
    "sand_grain": (0.5, 1.18, 2),
    "carbon_grain": (1.5, 2.36, 2),
    "sand_depth": (0.1, 0.7, 2),
}
PARTICLE_SIZES = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
UNITS = {
    "flow": "cm³/min",
    "feed": "mg/L",
    "sand_grain": "mm",
    "carbon_grain": "mm",
    "sand_depth": "m",
    "carbon_depth": "m",
    "particle": "µm",
    "time": "s",
    "efficiency": "%",
}

BED_AREA = 0.09
POROSITY = 0.4
VISCOSITY = 1e-3
THERMAL_ENERGY = 4.05e-21
BUOYANT_WEIGHT = 50 * 9.81
# The solids, in kg per cubic metre of bed, at which half of the attachment sites are gone.
CAPACITY = 80


def simulate(seed=0):
    """Columns by name, with a row for each sample of each run."""
    random = np.random.default_rng(seed)
    design = qmc.LatinHypercube(len(SETTINGS) + 1, rng=random).random(RUNS)
    design = (design - design.min(axis=0)) / np.ptp(design, axis=0)
    runs = {"run": np.array([f"R{number + 1:03}" for number in range(RUNS)])}
    for share, (name, (low, high, decimals)) in zip(design.T, SETTINGS.items(), strict=False):
        runs[name] = np.round(low + share * (high - low), decimals)
    runs["carbon_depth"] = np.full(RUNS, CARBON_DEPTH)
    runs["particle"] = np.take(PARTICLE_SIZES, (design[:, -1] * 8.999).astype(int))

    rows = {name: np.repeat(values, len(TIMES)) for name, values in runs.items()}
    rows["time"] = np.tile(TIMES, RUNS)
    carbon = _layer_efficiency(rows, rows["carbon_grain"], CARBON_DEPTH, stickiness=0.9)
    sand = _layer_efficiency(rows, rows["sand_grain"], rows["sand_depth"], stickiness=0.6)
    passing = 1 - (carbon + sand * (1 - carbon))

    # Each run is packed a little differently, and all of its samples share that.
    packing = np.repeat(random.normal(0, 0.06, RUNS), len(TIMES))
    passing *= np.exp(packing + random.normal(0, 0.03, len(packing)))
    rows["efficiency"] = np.round(100 * (1 - passing), 1)
    return rows


def _layer_efficiency(rows, grain_mm, depth, stickiness):
    """The share of particles that one layer holds back, from capture by a single grain."""
    velocity = rows["flow"] * 1e-6 / 60 / BED_AREA
    particle, grain = rows["particle"] * 1e-6, grain_mm * 1e-3
    diffusion = 0.9 * (THERMAL_ENERGY / (VISCOSITY * particle * grain * velocity)) ** (2 / 3)
    interception = 1.5 * (particle / grain) ** 2
    settling = BUOYANT_WEIGHT * particle**2 / (18 * VISCOSITY * velocity)
    # Neighbouring grains crowd the flow, and no grain catches more than a small share of it.
    capture = 1 / (1 / (3.4 * diffusion + interception + settling) + 1 / 0.02)

    load = rows["feed"] * 1e-3 * velocity * rows["time"] / (rows["sand_depth"] + CARBON_DEPTH)
    ripening = 1 + 0.3 * (1 - np.exp(-load / 5))
    attachment = stickiness * ripening / (1 + load / CAPACITY)
    return 1 - np.exp(-1.5 * (1 - POROSITY) * attachment * capture * depth / grain)
