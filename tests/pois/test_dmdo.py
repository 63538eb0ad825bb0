"""The grid and the dilation, against dense matrices and plain distances."""

import numpy as np
import pytest
import shapely
from scipy import ndimage

from tripmill import Settings
from tripmill.geodesy import distances_m
from tripmill.pois.describe import outlines
from tripmill.pois.dilation import OccupiedCells, heaviest_near
from tripmill.pois.dmdo import EvidenceThresholds, Points, dmdo
from tripmill.pois.grid import grid_of, keys_of
from tripmill.pois.stop_points import BIN_TOPS_MPS, choose_speeds

SHIPS = Settings(profile="ships").pois


def points_at(lat, lon, subject=None, amount=3600.0):
    lat, lon = np.broadcast_arrays(np.array(lat, float), np.array(lon, float))
    subject = np.arange(len(lat)) if subject is None else np.array(subject)
    return Points(subject, lat.copy(), (lon + 180) % 360 - 180, np.full(len(lat), amount))


@pytest.mark.parametrize("width", [1, 3, 9])
@pytest.mark.parametrize("seed", range(4))
def test_the_published_regions_are_those_of_the_papers_dense_matrix(seed, width):
    rng = np.random.default_rng(seed)
    counts = np.pad(rng.permutation(6400).reshape(80, 80), 10)
    theta = 6400 - 1500 // width**2
    row, column = np.nonzero(counts)
    points = points_at(50.05 + row / 10, 175.05 + column / 10, amount=counts[row, column])  # across the 180th meridian
    found = dmdo(
        points, EvidenceThresholds(theta, 0), Settings(preset="published", pois={"template_cells": width}).pois
    )

    labels, _ = ndimage.label(ndimage.binary_dilation(counts > theta, np.ones((width, width))), np.ones((3, 3)))
    large = np.flatnonzero(np.bincount(labels.ravel()) > width**2)[1:]
    fullest = np.array(ndimage.maximum_position(counts, labels, large))
    centres = points_at(50.05 + fullest[:, 0] / 10, 175.05 + fullest[:, 1] / 10)
    region = found.locate(centres.lat, centres.lon)
    assert sorted(region) == list(range(len(found.lat)))
    assert np.allclose([found.lat[region], found.lon[region]], [centres.lat, centres.lon])
    assert np.allclose(shapely.area(outlines(found))[region], np.bincount(labels.ravel())[large] / 100, rtol=1e-4)


@pytest.mark.parametrize(("lat", "lon"), [(0, 0), (60, 100), (-78, 180), (89.5, -180)])
def test_a_cells_reach_is_the_same_in_metres_anywhere(lat, lon):
    rng, grid = np.random.default_rng(0), grid_of(1000)
    spread = points_at(lat + rng.uniform(-0.1, 0.1, 3000), lon + rng.uniform(-0.1, 0.1, 3000) / np.cos(np.radians(lat)))
    one = points_at([lat], [lon])
    cells = OccupiedCells(grid, keys_of(grid, one.lat, one.lon), np.ones(1))
    reached = heaviest_near(cells, keys_of(grid, spread.lat, spread.lon), 5) == 0
    metres = distances_m(np.full(3000, one.lat), np.full(3000, one.lon), spread.lat, spread.lon)
    assert reached[metres < 4400].all()
    assert not reached[metres > 9500].any()


def test_the_heaviest_neighbour_is_that_of_a_dense_maximum_filter():
    weight = np.random.default_rng(0).random((40, 40)).clip(0.9) - 0.9
    grid, (row, column) = grid_of(11_119.5, even=False), np.indices(weight.shape).reshape(2, -1)
    keys, held = keys_of(grid, 0.05 + row / 10, 0.05 + column / 10), weight.ravel() > 0
    best = heaviest_near(OccupiedCells(grid, keys[held], weight.ravel()[held]), keys, 2)
    assert (
        np.append(weight.ravel()[held], 0)[best] == ndimage.maximum_filter(weight, 5, mode="constant").ravel()
    ).all()


def test_ports_along_a_busy_coast_stay_apart():
    ports = np.repeat([0.0, 0.2, 0.4], 8)
    points = points_at(56.0, np.concatenate([ports, np.arange(0, 0.4, 0.03)]))
    assert np.allclose(np.sort(dmdo(points, EvidenceThresholds(0, 4), SHIPS).lon), [0, 0.2, 0.4], atol=0.04)
    assert len(dmdo(points, EvidenceThresholds(0, 4), SHIPS.model_copy(update={"regions": "connected"})).lon) == 1


def test_several_brief_visitors_outweigh_one_that_never_leaves():
    points = points_at([10, 20, 20, 20], 0.0, amount=[30 * 86_400, 3600, 3600, 3600])
    laid_up, pier = dmdo(points, EvidenceThresholds(0, 0), SHIPS).evidence
    assert pier > laid_up


def test_position_jumps_carry_off_the_papers_threshold_but_not_the_default():
    rng = np.random.default_rng(0)
    speeds = np.concatenate([rng.lognormal(-3.5, 0.7, 5000), rng.normal(6, 1, 5000), rng.uniform(3000, 9000, 30)])
    counts = np.bincount(np.searchsorted(BIN_TOPS_MPS, speeds), minlength=len(BIN_TOPS_MPS))
    assert 0.2 < choose_speeds(counts, SHIPS).slow_mps < 3
    assert choose_speeds(counts, Settings(preset="published").pois).slow_mps > 50
