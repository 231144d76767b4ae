"""Tests of the plots. Where possible, they inspect the rendered figure."""

import copy
import gc
import logging
import pickle
import re
import sys
import unicodedata
import weakref
from io import BytesIO
from itertools import combinations, pairwise

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.contour import ContourSet
from matplotlib.font_manager import get_font_names
from scipy import stats
from scipy.spatial import Delaunay

from dirichlet_book import Dirichlet, compare, plots, simplex

pytestmark = pytest.mark.filterwarnings(
    "error",
    "ignore:The `ipykernel.comm.Comm` class",  # ipywidgets 7 uses it
)

WEATHER = ["sunny", "cloudy", "rainy"]
POLL = Dirichlet({"Bush": 728, "Dukakis": 584, "Other": 138})


@pytest.fixture(autouse=True)
def isolate_figures(caplog):
    plt.switch_backend("agg")
    with mpl.rc_context():
        yield
    plt.close("all")
    logged = caplog.get_records("call")
    assert not [record for record in logged if record.levelno >= logging.WARNING]


def render_pixels(ax):
    ax.figure.canvas.draw()
    return np.asarray(ax.figure.canvas.buffer_rgba())[::-1, :, :3] / 255


def to_display(ax, theta):
    return ax.transData.transform(ax.transProjection.transform(np.atleast_2d(theta)))


def get_pixel_colors(ax, theta):
    image = render_pixels(ax)
    x, y = to_display(ax, theta).astype(int).T
    return image[y, x]


def measure_darkness(ax, theta):
    return 1 - get_pixel_colors(ax, theta).mean(axis=1)


def get_limits(ax):
    return np.transpose([ax.get_tlim(), ax.get_llim(), ax.get_rlim()])


def sample_view(ax, count=400):
    low = get_limits(ax)[0]
    inner = 0.03 + 0.91 * np.random.default_rng(0).dirichlet([1, 1, 1], count)
    return low + (1 - low.sum()) * inner


def get_annotation_text(ax):
    return " ".join(text.get_text() for text in ax.texts)


def get_corner_labels(ax):
    return [ax.taxis.label, ax.laxis.label, ax.raxis.label]


def get_tick_labels(ax):
    return [t for a in (ax.taxis, ax.laxis, ax.raxis) for t in a.get_ticklabels()]


@pytest.mark.parametrize("k", range(3))
def test_point_is_drawn_at_corner_with_its_label(k):
    ax = plots.triangle(WEATHER)
    reversed_point = pd.Series(np.eye(3)[k], WEATHER)[::-1]
    plots.points(reversed_point, ax)
    render_pixels(ax)
    dot = ax.transData.transform(ax.collections[0].get_offsets())[0]
    nearest = min(
        get_corner_labels(ax),
        key=lambda label: np.hypot(*(label.get_window_extent().p0 - dot)),
    )
    assert nearest.get_text() == WEATHER[k]
    assert nearest.get_rotation() == 0


def test_ternary_scale_has_category_color_and_increases_toward_corner():
    ax = plots.triangle(WEATHER)
    render_pixels(ax)
    corners = to_display(ax, np.eye(3))
    for axis, corner in zip((ax.taxis, ax.laxis, ax.raxis), corners, strict=True):
        ticks = axis.get_ticklabels()
        assert [tick.get_text() for tick in ticks] == ["0.2", "0.4", "0.6", "0.8"]
        assert {tick.get_color() for tick in ticks} == {axis.label.get_color()}
        distances = [np.hypot(*(t.get_window_extent().p0 - corner)) for t in ticks]
        assert distances == sorted(distances, reverse=True)


@pytest.mark.parametrize(
    "alpha", [[3, 3, 20], [728, 584, 138], [5e7, 3e7, 2e7], [1, 1, 400], [1, 2, 1]]
)
def test_shading_matches_color_bar(alpha):
    ax = plots.density(Dirichlet(alpha), ticks=False)
    theta = sample_view(ax)
    assert_matches_color_bar(ax, theta, stats.dirichlet.pdf(theta.T, alpha))


@pytest.mark.parametrize("alpha", [[0.1] * 3, [0.5, 5, 5], [0.5, 500, 500]])
def test_unbounded_density_is_shaded_and_marks_edges(alpha):
    ax = plots.density(Dirichlet(alpha), ticks=False)
    theta = sample_view(ax)
    assert_matches_color_bar(ax, theta, stats.dirichlet.pdf(theta.T, alpha))
    assert "unbounded" in get_annotation_text(ax)
    marked = []
    for line in (line for line in ax.lines if line.get_gid() == "unbounded"):
        ends = ax.transProjection.inverted().transform(line.get_xydata())
        marked.append(np.abs(ends).max(axis=0).argmin())
    assert marked == [k for k in range(3) if alpha[k] < 1]


def assert_matches_color_bar(ax, theta, true_density):
    """Each point has the color that the bar shows for its density, within a band."""
    actual = get_pixel_colors(ax, theta)
    bar = ax.child_axes[0]
    heights = true_density.clip(*bar.get_ylim())
    y = bar.transData.transform(np.column_stack([heights * 0, heights]))[:, 1]
    y = y.clip(bar.bbox.y0 + 2, bar.bbox.y1 - 2).astype(int)
    expected = render_pixels(ax)[y, int(bar.bbox.intervalx.mean())]
    error = np.abs(actual - expected).max(axis=1)
    assert np.median(error) < 0.01
    assert error.max() < 0.11
    assert len(np.unique(actual, axis=0)) >= 5


def test_uniform_density_has_one_color_and_footnote():
    ax = plots.density(Dirichlet([1, 1, 1]), ticks=False)
    assert np.ptp(measure_darkness(ax, sample_view(ax))) == 0
    assert get_annotation_text(ax) == "density 2 everywhere"
    assert not ax.child_axes


@pytest.mark.parametrize("alpha", [[728, 584, 138], [5e7, 3e7, 2e7], [2, 3, 900]])
def test_zoomed_view_contains_mass_and_inset_locates_it(alpha):
    ax = plots.density(Dirichlet(alpha))
    draws = np.random.default_rng(1).dirichlet(alpha, 20_000)
    low, high = get_limits(ax)
    assert (draws > low).all(axis=1).mean() > 0.997
    assert np.ptp(draws, axis=0).max() > 0.4 * (high - low).max()
    outline, viewport = (p.get_xy()[:3] for p in ax.patches if p.get_gid() == "inset")
    mean = np.divide(alpha, sum(alpha))
    assert mpl.path.Path(viewport).contains_point(mean @ outline)
    assert "zoomed" in get_annotation_text(ax)


@pytest.mark.parametrize(
    ("alpha", "zoom"),
    [([5e7, 3e7, 2e7], False), ([1e8, 1e8, 1], True), ([1e15, 2e15, 3e15], True)],
)
def test_subpixel_mass_is_visible(alpha, zoom):
    ax = plots.density(Dirichlet(alpha), zoom=zoom)
    assert measure_darkness(ax, np.divide(alpha, sum(alpha)))[0] > 0.5


def test_nonempty_triangle_keeps_its_view():
    ax = plots.density(POLL, plots.points([0.1, 0.1, 0.8]))
    np.testing.assert_allclose(get_limits(ax)[0], 0, atol=1e-12)


@pytest.mark.parametrize("mass", [0.5, 0.95])
@pytest.mark.parametrize(
    "alpha",
    [[3, 3, 20], [728, 584, 138], [5e7, 3e7, 2e7], [0.5, 5, 5], [1, 1, 3], [0.5] * 3],
)
def test_region_contains_requested_mass_of_independent_draws(alpha, mass):
    ax = plots.regions(Dirichlet(alpha), masses=mass, zoom=True)
    (fill,) = (c for c in ax.collections if isinstance(c, ContourSet) and c.filled)
    draws = np.random.default_rng(7).dirichlet(alpha, 40_000)
    xy = ax.transProjection.transform(draws)
    rings = fill.get_paths()[0].to_polygons()
    # A point in a hole is inside two rings.
    inside = sum(mpl.path.Path(ring).contains_points(xy) for ring in rings) % 2
    assert inside.mean() == pytest.approx(mass, abs=0.01)


def test_overlay_is_aligned_to_corners_by_label():
    dist = Dirichlet({"rainy": 20, "sunny": 3, "cloudy": 3})
    ax = plots.density(dist, plots.triangle(WEATHER, ticks=False))
    assert measure_darkness(ax, 0.1 + 0.7 * np.eye(3)).argmax() == WEATHER.index(
        "rainy"
    )


def test_point_on_edge_is_not_clipped():
    ax = plots.points([0, 0.5, 0.5], ticks=False, color="black")
    assert measure_darkness(ax, [-0.008, 0.504, 0.504])[0] > 0.9


@pytest.mark.parametrize("overlay_alpha", [[6500, 2400, 1100], [3, 3, 3]])
def test_zoomed_triangle_widens_for_overlay(overlay_alpha):
    first = Dirichlet([7000, 2000, 1000])
    for add_overlay in (
        plots.regions,
        lambda dist, ax: plots.points(dist.sample(50, 0), ax),
    ):
        ax = plots.regions(first, zoom=True)
        add_overlay(Dirichlet(overlay_alpha), ax)
        for dist in first, Dirichlet(overlay_alpha):
            assert (dist.sample(50, 0) > get_limits(ax)[0]).all()
        assert get_annotation_text(ax).count("zoomed") == (overlay_alpha != [3, 3, 3])


@pytest.mark.parametrize("overlay_alpha", [[3, 3, 3, 3], [6000, 2000, 1000, 1000]])
def test_zoomed_tetrahedron_widens_for_overlay(overlay_alpha):
    first = Dirichlet([7000, 1000, 1000, 1000])
    for add_overlay in (
        plots.density,
        lambda dist, ax: plots.points(dist.sample(50, 0), ax),
    ):
        ax = add_overlay(Dirichlet(overlay_alpha), plots.density(first))
        ends = np.hstack([line.get_data_3d() for line in ax.lines])
        frame = Delaunay(np.unique(ends.T, axis=0))
        assert len(ax.lines) == 6 and len(frame.points) == 4
        for dist in first, Dirichlet(overlay_alpha):
            dots = simplex.to_cartesian(dist.sample(50, 0))
            assert (frame.find_simplex(dots, tol=1e-9) >= 0).all()
        assert get_annotation_text(ax).count("zoomed") == (
            overlay_alpha != [3, 3, 3, 3]
        )


def test_caller_defined_view_is_preserved():
    ax = plots.triangle()
    ax.set_ternary_min(0.5, 0.1, 0.1)
    plots.regions(Dirichlet([3, 3, 3]), ax)
    np.testing.assert_allclose(get_limits(ax)[0], [0.5, 0.1, 0.1])


@pytest.mark.parametrize("scale", [1, 100, 0.997])
def test_points_accepts_shares_and_percentages_aligned_by_label(scale):
    table = pd.DataFrame({"rainy": [1, 5], "cloudy": [2, 5], "sunny": [7, 10]})
    ax = plots.points(scale * simplex.normalize(table), plots.triangle(WEATHER))
    expected = ax.transProjection.transform([[0.7, 0.2, 0.1], [0.5, 0.25, 0.25]])
    np.testing.assert_allclose(ax.collections[-1].get_offsets(), expected)


def test_unlabeled_triangle_takes_order_of_first_labeled_plot():
    point = pd.Series([0.7, 0.2, 0.1], WEATHER)
    ax = plots.points(point[::-1], plots.points(point, plots.triangle()))
    first, second = (dots.get_offsets() for dots in ax.collections)
    np.testing.assert_allclose(first, second)


SKEWED_ALPHA = [18885, 776, 337, 6]


@pytest.mark.parametrize(
    "alpha", [SKEWED_ALPHA, [5e7, 3e7, 2e7], [1, 900, 900, 4, 70, 2]]
)
def test_narrow_marginals_get_separate_panels(alpha):
    ax = plots.marginals(Dirichlet(alpha))
    render_pixels(ax)
    for panel, a in zip(ax.child_axes, alpha, strict=True):
        beta, (left, right) = stats.beta(a, sum(alpha) - a), panel.get_xlim()
        x, y = panel.lines[0].get_data()
        np.testing.assert_allclose(y, beta.pdf(x), rtol=1e-6, atol=1e-12)
        assert beta.cdf(right) - beta.cdf(left) > 0.999
        assert np.ptp(beta.interval(0.95)) > 0.25 * (right - left)
    for a, b in combinations(ax.child_axes, 2):
        assert not a.get_tightbbox().overlaps(b.get_tightbbox())


def test_zoomed_tetrahedron_prints_only_the_means():
    text = get_annotation_text(plots.density(Dirichlet(SKEWED_ALPHA, list("abcd"))))
    printed = [float(number) for number in re.findall(r"0\.\d+", text)]
    assert printed == [float(f"{a / 20_004:.3g}") for a in SKEWED_ALPHA]


def test_interval_narrower_than_marker_is_annotated():
    low, high = stats.beta(6, 19_998).interval(0.95)
    assert f"{low:.5f} to {high:.5f}" in get_annotation_text(
        plots.intervals(Dirichlet(SKEWED_ALPHA))
    )


TEAMS = Dirichlet([1, 1, 1], ["win", "draw", "loss"]).update(
    {"Leeds": {"win": 12, "loss": 2}, "$Hull$": {"win": 2, "draw": 9, "loss": 4}}
)


def test_batch_intervals_have_one_panel_per_category():
    ax = plots.intervals(TEAMS, reference={"loss": 0.1, "draw": 0.3, "win": 0.6})
    render_pixels(ax)
    names = [tick.get_text() for tick in ax.child_axes[0].get_yticklabels()]
    assert names == ["Leeds", r"\$Hull\$"]
    for panel, name, reference in zip(
        ax.child_axes, TEAMS.labels, [0.6, 0.3, 0.1], strict=True
    ):
        assert (panel.get_xlabel(), panel.lines[0].get_xdata()[0]) == (name, reference)
        means = panel.collections[1].get_offsets()[:, 0]
        np.testing.assert_allclose(means, TEAMS.mean()[name])


LEAGUE_POINTS = {"win": 3, "draw": 1, "loss": 0}
REVENUE = pd.DataFrame(
    {"mean": [120, -40, 900], "low": [80, -95, 700], "high": [170, 5, 1500]},
    index=["A", "$B$", "C"],
)
DIFFERENCES = REVENUE.assign(
    difference=[-780, -940, 0],
    difference_low=[-1400, -1550, 0],
    difference_high=[-570, -720, 0],
)


def get_drawn_estimates(ax):
    """Return the mean, low and high of each row of the latest plot."""
    segments, dots = ax.collections[-2:]
    ends = np.array(segments.get_segments())[..., 0]
    return np.column_stack([dots.get_offsets()[:, 0], ends])


@pytest.mark.parametrize(
    ("frame", "names"),
    [
        (REVENUE, ["A", r"\$B\$", "C"]),
        (REVENUE.astype("Float64").set_axis(["A", "A", "C"]), ["A", "A", "C"]),
        (REVENUE[:1], ["A"]),
        (POLL.summary(), ["Bush", "Dukakis", "Other"]),
        (TEAMS.summary()[:3], ["Leeds, win", "Leeds, draw", "Leeds, loss"]),
        (compare(TEAMS, LEAGUE_POINTS, draws=100, rng=0), ["Leeds", r"\$Hull\$"]),
    ],
)
def test_table_intervals_have_one_row_per_index_entry(frame, names):
    ax = plots.intervals(dist=frame, reference=-200)
    expected = frame[["mean", "low", "high"]].to_numpy(float)
    np.testing.assert_allclose(get_drawn_estimates(ax), expected)
    assert [tick.get_text() for tick in ax.get_yticklabels()] == names
    assert ax.get_xlim()[0] <= ax.lines[0].get_xdata()[0] == -200
    assert_text_is_legible(ax)


def test_table_axis_label_states_mass_only_if_known():
    frame = REVENUE.copy()
    assert plots.intervals(frame).get_xlabel() == "mean and interval"
    frame.attrs["mass"] = 0.8
    assert plots.intervals(frame).get_xlabel() == "mean and 80% interval"
    assert plots.intervals(frame, mass=0.8).get_xlabel() == "mean and 80% interval"


def test_difference_columns_are_drawn_with_line_at_zero():
    ax = plots.intervals(DIFFERENCES)
    expected = DIFFERENCES.filter(like="difference")
    np.testing.assert_allclose(get_drawn_estimates(ax), expected)
    assert [line.get_xdata() for line in ax.lines] == [[0, 0]]
    assert ax.get_xlabel() == "difference from C: mean and interval"
    without_baseline = plots.intervals(DIFFERENCES.drop("C"))
    assert without_baseline.get_xlabel().startswith("difference from the baseline")
    assert without_baseline.get_xlim()[1] >= 0


def test_table_overlay_and_references_are_aligned_by_label():
    ax = plots.intervals(REVENUE, reference={"C": 30, "A": 10, "$B$": 20})
    assert [ends[0, 0] for ends in ax.collections[2].get_segments()] == [10, 20, 30]
    plots.intervals(REVENUE[::-1] + 1, ax)
    np.testing.assert_allclose(get_drawn_estimates(ax), REVENUE + 1)


def test_table_with_long_labels_is_legible():
    ax = plots.intervals(DIFFERENCES.set_axis(LONG_LABELS["latin"][:3]))
    assert_text_is_legible(ax)


def test_batch_marginals_and_regions_list_groups_in_legend():
    curves, regions = plots.marginals(TEAMS), plots.regions(TEAMS)
    for ax in curves, regions:
        render_pixels(ax)
        assert [t.get_text() for t in ax.get_legend().texts] == ["Leeds", r"\$Hull\$"]
    x, y = curves.child_axes[1].lines[1].get_data()
    np.testing.assert_allclose(y, stats.beta(10, 8).pdf(x), rtol=1e-6, atol=1e-12)
    fills = [c for c in regions.collections if isinstance(c, ContourSet) and c.filled]
    means = regions.transProjection.transform(TEAMS.mean().to_numpy())
    inside = [fill.get_paths()[0].contains_points(means).tolist() for fill in fills]
    assert inside == [[True, False], [False, True]]


COPY_FUNCTIONS = [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))]


@pytest.mark.parametrize("copy_value", COPY_FUNCTIONS, ids=["deepcopy", "pickle"])
@pytest.mark.parametrize(
    ("plot", "category_count"),
    [
        (plots.density, 2),
        (plots.density, 3),
        (plots.density, 4),
        (plots.regions, 3),
        (plots.marginals, 3),
        (plots.intervals, 3),
    ],
)
def test_copied_figure_accepts_overlay_like_original(plot, category_count, copy_value):
    labels = list("abcd")[:category_count]
    _, subplot = plt.subplots()
    ax = plot(Dirichlet([7000, 2000, 1000, 500][:category_count], labels), subplot)
    subplot_copy, ax_copy = copy_value((subplot, ax))
    overlay = Dirichlet([9, 3, 5, 2][:category_count], labels[::-1])
    assert plot(overlay, subplot_copy) is ax_copy
    plot(overlay, subplot)
    np.testing.assert_array_equal(render_pixels(ax_copy), render_pixels(ax))


@pytest.mark.parametrize("category_count", [3, 4, 5])
def test_closed_figure_is_garbage_collected(category_count):
    figure = weakref.ref(plots.density(Dirichlet([2] * category_count)).figure)
    plt.close("all")
    gc.collect()
    assert figure() is None


def test_cleared_axes_are_reusable():
    ax = plots.density(POLL)
    ax.clear()
    plots.density(Dirichlet([3, 3, 20], WEATHER), ax)
    assert [label.get_text() for label in get_corner_labels(ax)] == WEATHER
    assert measure_darkness(ax, [0.09, 0.09, 0.82])[0] > 0.5


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (1, 4), (2, 3)])
@pytest.mark.parametrize(
    "dist", [Dirichlet([3, 3, 20], WEATHER), Dirichlet([0.1] * 3), POLL], ids=str
)
def test_triangle_text_is_disjoint_and_inside_figure(dist, rows, columns):
    plots.use_style()
    figure, subplots = plt.subplots(rows, columns, figsize=(7.5, 2.8 * rows))
    triangles = [plots.density(dist, subplot) for subplot in np.ravel(subplots)]
    texts = [ax.set_title("Dir(3, 3, 20)") for ax in triangles]
    render_pixels(triangles[0])
    for ax in triangles:
        texts += [*get_corner_labels(ax), *get_tick_labels(ax), *ax.texts]
        texts += [bar.yaxis.label for bar in ax.child_axes]
    for a, b in combinations(texts, 2):
        assert not a.get_window_extent().overlaps(b.get_window_extent()), (a, b)
    for text in texts:
        corners = text.get_window_extent().corners()
        assert all(figure.bbox.contains(*corner) for corner in corners), text


LONG_LABELS = {
    "latin": [
        "Strongly agree that the council should extend the library's weekday hours",
        "Neither agree nor disagree with the proposal as written",
        "Somewhat disagree, but would reconsider if the $5 or $10 fee were waived for "
        "pensioners",
        "Did not answer the question or was not at home when we called",
    ],
    "cjk": [
        "도서관 운영 시간을 평일 저녁까지 연장하자는 구의회의 제안에 동의한다",
        "図書館の開館時間を平日の夜まで延長する提案には賛成でも反対でもない",
        "不同意延长图书馆开放时间的提议但是如果免除老年人的费用则愿意重新考虑",
        "질문에 답하지 않았거나 조사원이 방문했을 때 집에 없었다",
    ],
}


def make_long_labeled(script, shape, scale=9):
    """Return a Dirichlet of this shape whose categories and groups have long labels."""
    names = [LONG_LABELS[script][i % 4] + "?" * (i // 4) for i in range(8)]
    alpha = scale * np.random.default_rng(0).uniform(1, 5, shape)
    if len(shape) == 1:
        return Dirichlet(alpha, names[: shape[0]])
    return Dirichlet(pd.DataFrame(alpha, names[: shape[0]], names[: shape[1]]))


def assert_text_is_legible(ax):
    """Assert that drawn text overlaps no other text, panel or edge of the figure."""
    boxes, draw_text = {}, mpl.text.Text.draw

    def record_box(text, renderer):
        draw_text(text, renderer)
        if text.get_visible() and text.get_text():
            boxes[text] = text.get_window_extent(renderer).frozen()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mpl.text.Text, "draw", record_box)
        render_pixels(ax)
    assert boxes
    for first, second in combinations(boxes, 2):
        assert not boxes[first].overlaps(boxes[second]), (first, second)
    for text, box in boxes.items():
        assert all(ax.figure.bbox.contains(*corner) for corner in box.corners()), text
        assert not any(box.overlaps(panel.bbox) for panel in ax.child_axes), text
    return [text.get_text() for text in boxes]


def skip_without_cjk_font():
    cjk_fonts = ("Sans CJK", "Nanum", "Malgun", "AppleGothic", "Apple SD")
    if not any(name in " ".join(get_font_names()) for name in cjk_fonts):
        pytest.skip("No CJK font is installed.")


@pytest.mark.parametrize("script", LONG_LABELS)
@pytest.mark.parametrize(
    ("plot", "shape", "scale"),
    [
        (plots.density, (2,), 9),
        (plots.density, (3,), 9),
        (plots.density, (3,), 900),
        (plots.density, (4,), 9),
        (plots.density, (4,), 9000),
        (plots.regions, (3, 3), 9),
        (plots.regions, (8, 3), 9),
        (plots.marginals, (8,), 9),
        (plots.marginals, (4,), 1e6),
        (plots.marginals, (3, 4), 9),
        (plots.marginals, (8, 8), 9),
        (plots.intervals, (8,), 9),
        (plots.intervals, (3, 4), 9),
        (plots.intervals, (8, 8), 9),
    ],
)
def test_long_labels_are_complete_and_legible(plot, shape, scale, script):
    if script == "cjk":
        skip_without_cjk_font()
    plots.use_style()
    dist = make_long_labeled(script, shape, scale)
    texts = assert_text_is_legible(plot(dist))
    drawn = re.sub(r"[\s\\]", "", "".join(texts))
    for label in dist.labels[: 1 if shape == (2,) else None]:
        assert label.replace(" ", "") in drawn


@pytest.mark.parametrize(
    ("plot", "shape"),
    [
        (plots.density, (3,)),
        (plots.density, (4,)),
        (plots.regions, (3, 3)),
        (plots.marginals, (3, 4)),
        (plots.intervals, (3, 4)),
    ],
)
def test_long_labels_fit_callers_figure_without_resizing_it(plot, shape):
    figure, ax = plt.subplots(figsize=(7.5, 4.5), layout="constrained")
    ax = plot(make_long_labeled("latin", shape), ax)
    ax.set_title("Survey")
    assert_text_is_legible(ax)
    assert figure.get_size_inches().tolist() == [7.5, 4.5]


@pytest.mark.parametrize("scale", [0.01, 1, 100])
def test_panel_ticks_do_not_overlap_and_define_a_scale(scale):
    alpha = [SKEWED_ALPHA, [18800, 790, 330, 9], [18700, 750, 350, 4]]
    ax = plots.intervals(Dirichlet(scale * np.array(alpha)))
    assert_text_is_legible(ax)
    assert all(len(panel.get_xticks()) >= 2 for panel in ax.child_axes)


def test_long_corner_labels_do_not_overlap():
    answers = ["Agree", "Neither agree nor disagree", "Somewhat or strongly disagree"]
    ax = plots.density(Dirichlet([2, 3, 4], answers))
    render_pixels(ax)
    _, left, right = (label.get_window_extent() for label in get_corner_labels(ax))
    assert left.x1 < right.x0


@pytest.mark.parametrize("k", [3, 4])
def test_simplex_replaces_rectilinear_axes(k):
    figure, subplots = plt.subplot_mosaic("ab")
    spec = subplots["b"].get_subplotspec()
    subplots["b"].set_title("kept")
    ax = plots.density(Dirichlet([2] * k), subplots["b"])
    assert figure.axes == [subplots["a"], ax]
    assert (ax.get_subplotspec(), ax.get_title()) == (spec, "kept")
    assert plots.points([1 / k] * k, ax) is ax
    assert plots.points([1 / k] * k, subplots["b"]) is ax


def test_tetrahedron_is_regular_and_fills_figure():
    ax = plots.tetrahedron()
    lengths = [np.linalg.norm(np.diff(line.get_data_3d())) for line in ax.lines]
    np.testing.assert_allclose(lengths, [lengths[0]] * 6)
    spans = np.ptp([ax.get_xlim(), ax.get_ylim(), ax.get_zlim()], axis=1)
    assert np.ptp(ax.get_box_aspect() / spans) < 1e-9
    rows = np.flatnonzero((render_pixels(ax) < 0.9).any(axis=(1, 2)))
    assert 0.75 < np.ptp(rows) / ax.figure.bbox.height < 0.99


@pytest.mark.parametrize("alpha", [[8, 5, 3], [0.5, 5, 5], [5e7, 2e7], [2, 7]])
def test_curves_equal_beta_marginals(alpha):
    draw = plots.density if len(alpha) == 2 else plots.marginals
    ax = draw(Dirichlet(alpha))
    assert len(ax.lines) == (1 if len(alpha) == 2 else 3)
    for line, a in zip(ax.lines, alpha, strict=False):
        beta = stats.beta(a, sum(alpha) - a)
        x, y = line.get_data()
        np.testing.assert_allclose(y, beta.pdf(x), rtol=1e-6, atol=1e-12)
        assert np.diff(beta.cdf(x)).max() < 0.03
        assert np.diff(beta.cdf(ax.get_xlim())) > 0.999
        assert beta.pdf(beta.median()) < ax.get_ylim()[1] < 1e5


def test_second_curve_keeps_first_in_view():
    ax = plots.density(Dirichlet([2, 2]))
    plots.density(Dirichlet([700, 300]), ax)
    assert ax.get_xlim() == (0, 1)
    assert len({line.get_color() for line in ax.lines}) == 2


@pytest.mark.parametrize("k", [6, 50, 130])
def test_intervals_show_mean_and_quantiles_of_each_category(k):
    alpha = np.arange(1.0, k + 1)
    ax = plots.intervals(Dirichlet(alpha, range(k)), mass=0.8, reference=1 / k)
    beta = stats.beta(alpha, alpha.sum() - alpha)
    segments, dots = ax.collections
    ends = np.array(segments.get_segments())[..., 0].T
    np.testing.assert_allclose(ends, beta.interval(0.8))
    np.testing.assert_allclose(dots.get_offsets().T, [beta.mean(), range(k)])
    assert [t.get_text() for t in ax.get_yticklabels()] == [str(i) for i in range(k)]
    assert ax.lines[0].get_xdata() == [1 / k, 1 / k]


@pytest.mark.parametrize("k", [6, 50, 2000])
def test_row_labels_in_small_axes_do_not_overlap(k):
    _, ax = plt.subplots(figsize=(2.5, 2.5), layout="constrained")
    render_pixels(plots.intervals(Dirichlet(np.ones(k)), ax))
    assert len(ax.get_yticklabels()) >= 6
    for a, b in pairwise(ax.get_yticklabels()):
        assert not a.get_window_extent().overlaps(b.get_window_extent())
    opaque_rows = np.flatnonzero(ax.collections[1].get_facecolors()[:, 3] == 1)
    assert opaque_rows.tolist() == ax.get_yticks().tolist()


def test_overlaid_curves_and_intervals_are_aligned_by_label():
    first, second = Dirichlet({"yes": 81, "no": 21}), Dirichlet({"no": 26, "yes": 76})
    ax = plots.density(second, plots.density(first))
    assert ax.get_xlabel() == "probability of yes"
    peaks = [line.get_xdata()[line.get_ydata().argmax()] for line in ax.lines]
    assert peaks == pytest.approx([0.8, 0.75], abs=0.005)
    ax = plots.intervals(second, plots.intervals(first))
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["yes", "no"]
    assert ax.collections[-1].get_offsets()[0].tolist() == [76 / 102, 0]
    ax.clear()
    assert plots.intervals(second, ax).get_yticklabels()[0].get_text() == "no"


def test_category_keeps_row_on_shared_axes_and_color_in_overlay():
    first, second = Dirichlet({"yes": 70, "no": 30}), Dirichlet({"no": 70, "yes": 30})
    _, (left, right) = plt.subplots(1, 2, sharey=True)
    plots.intervals(first, left)
    plots.intervals(second, right)
    assert [tick.get_text() for tick in left.get_yticklabels()] == ["yes", "no"]
    assert right.collections[1].get_offsets()[0].tolist() == [0.3, 0]
    lines = plots.marginals(second, plots.marginals(first)).lines
    assert len({(line.get_label(), line.get_color()) for line in lines}) == 2


def test_curves_of_very_different_heights_are_normalized():
    ax = plots.marginals(Dirichlet([[1e6, 2e5, 2], [4, 3, 2]]))
    for panel in ax.child_axes:
        assert [line.get_ydata().max() for line in panel.lines] == [1, 1]
        assert "own peak" in panel.get_ylabel()


def test_integer_labels_are_not_treated_as_positions():
    goals = pd.Series([0.7, 0.2, 0.1], index=[0, 1, 2])
    assert plots.points(goals).get_tlabel() == "0"
    ax = plots.points(goals, plots.triangle([2, 1, 0]))
    expected = ax.transProjection.transform([[0.1, 0.2, 0.7]])
    np.testing.assert_allclose(ax.collections[-1].get_offsets(), expected)


def test_category_colors_are_stable_and_distinct():
    assert plots.colors(["rainy", "sunny"]) == [plots.BLUE, plots.ORANGE]
    assert len(set(plots.colors(["fog", "hail", *WEATHER, "wind"]))) == 6
    assert len(set(plots.colors(["win", "Jay", "rainy", "Dukakis"]))) == 4


@pytest.mark.parametrize("k", [2, 3, 4, 5])
def test_extreme_alphas_render_without_warnings(k):
    rng = np.random.default_rng(k)
    for _ in range(8):
        alpha = rng.choice([1e-8, 1e-3, 0.5, 1, 1 + 1e-9, 3, 1e3, 1e8, 1e12], k)
        ax = plots.density(Dirichlet(alpha))
        assert render_pixels(ax).min() < 0.5
        plt.close("all")


LABELED_PLOTS = {
    "triangle": lambda labels: plots.density(Dirichlet([2, 3, 4], labels)),
    "tetrahedron": lambda labels: plots.tetrahedron([*labels, "d"]),
    "marginals": lambda labels: plots.marginals(Dirichlet([2, 3, 4], labels)),
    "intervals": lambda labels: plots.intervals(Dirichlet([2, 3, 4], labels)),
    "regions": lambda labels: plots.regions(POLL, label=labels[0]),
}


@pytest.mark.parametrize("plot", LABELED_PLOTS)
@pytest.mark.parametrize("label", ["$5 and up", r"$5 to \bad{$9", "_x", "맑음"])
def test_labels_are_drawn_literally(plot, label, monkeypatch):
    if not label.isascii():
        skip_without_cjk_font()
    drawn = []
    renderer = mpl.backends.backend_agg.RendererAgg
    draw_text = renderer.draw_text

    def record_text(self, context, x, y, text, prop, angle, ismath=False, mtext=None):
        drawn.append((text.lstrip("\N{ZERO WIDTH SPACE}"), ismath))
        draw_text(self, context, x, y, text, prop, angle, ismath, mtext)

    monkeypatch.setattr(renderer, "draw_text", record_text)
    render_pixels(LABELED_PLOTS[plot]([unicodedata.normalize("NFD", label), "b", "c"]))
    assert (label, False) in drawn


def test_use_style_prints_nothing_and_keeps_png_small(capsys):
    plots.use_style()
    png = BytesIO()
    plots.density(POLL).figure.savefig(png, dpi=200)
    assert png.tell() < 100_000
    assert capsys.readouterr() == ("", "")


def test_slider_change_redraws_image():
    *controls, image = plots.sliders(Dirichlet([0.003, 5, 7e4], WEATHER)).children
    assert [control.description for control in controls] == WEATHER
    assert [control.value for control in controls] == [0.003, 5, 7e4]
    before = image.value
    controls[1].value = 50
    assert image.value != before
    controls[1].value = 5
    assert image.value == before
    assert not plt.get_fignums()


def test_slider_description_escapes_html_and_tex():
    control = plots.sliders(Dirichlet({"<b>$5$": 1, "b": 2})).children[0]
    assert control.description == "&lt;b&gt;<span>&#36;</span>5<span>&#36;</span>"


def test_live_names_controls_and_propagates_errors():
    from ipywidgets import IntSlider

    def draw_symmetric(ax, a):
        plots.density(Dirichlet([a, a, a]), ax)

    assert plots.live(draw_symmetric, a=IntSlider(2)).children[0].description == "a"
    with pytest.raises(ValueError, match="positive"):
        plots.live(draw_symmetric, a=IntSlider(0))
    with pytest.raises(TypeError, match="a must be a widget"):
        plots.live(draw_symmetric, a=(1, 20))


def test_sliders_without_ipywidgets_raise_install_hint(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    with pytest.raises(ImportError, match="pip install ipywidgets"):
        plots.sliders(POLL)


@pytest.mark.parametrize(
    "plot",
    [plots.density, plots.regions, plots.marginals, plots.intervals, plots.sliders],
)
def test_unsupported_dist_raises(plot):
    with pytest.raises(ValueError, match="batch"):
        plot(Dirichlet(np.ones((2, 2, 3))))
    with pytest.raises(TypeError, match="must be a Dirichlet"):
        plot([1, 2, 3])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plots.triangle(["a", "b"]), "must name 3"),
        (lambda: plots.regions(Dirichlet([2] * 4)), "needs 3 categories"),
        (lambda: plots.regions(Dirichlet([1, 1, 1])), "flat"),
        (lambda: plots.regions(POLL, masses=95), "between 0 and 1"),
        (lambda: plots.points([0.5, 0.5]), "3 or 4 categories"),
        (lambda: plots.points([0.5, 0.5, 0.5]), r"1\.5"),
        (lambda: plots.marginals(Dirichlet([1] * 9)), "at most 8"),
        (lambda: plots.intervals(POLL, reference=17), "a probability"),
        (lambda: plots.intervals(REVENUE.drop(columns="low")), "the columns"),
        (lambda: plots.intervals(REVENUE[:0]), "0 rows"),
        (lambda: plots.intervals(REVENUE.assign(low=[0, 9, 0])), r"row '\$B\$'"),
        (lambda: plots.intervals(REVENUE.assign(mean=np.nan)), "finite"),
        (lambda: plots.intervals(REVENUE, reference=np.inf), "a finite number"),
        (lambda: plots.intervals(REVENUE, mass=0.8), "mass=0.8"),
        (lambda: plots.intervals(REVENUE[:2], plots.intervals(REVENUE)), "'C'"),
        (lambda: plots.density(TEAMS), r"dist\[group\], or use plots.intervals"),
        (lambda: plots.marginals(Dirichlet(np.ones((9, 2)))), "use plots.intervals"),
        (lambda: plots.intervals(Dirichlet(np.ones((2, 9)))), "at most 8"),
        (lambda: plots.sliders(Dirichlet([1] * 13)), "at most 12"),
        (lambda: plots.density(POLL, plots.intervals(POLL)), "already holds"),
        (lambda: plots.intervals(POLL, plots.triangle()), "already holds"),
        (
            lambda: plots.intervals(
                Dirichlet({"Bush": 1, "Other": 1}), plots.intervals(POLL)
            ),
            "lacks 1 of the categories",
        ),
        (lambda: plots.density(POLL, plots.triangle(WEATHER)), "Bush"),
    ],
)
def test_invalid_argument_raises_descriptive_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()
