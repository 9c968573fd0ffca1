import io
from itertools import combinations

import numpy as np
from PIL import Image

from ratings.demo.pictures import draw_all


def test_two_dozen_pictures_that_cannot_be_confused():
    drawn = dict(draw_all())
    images = [Image.open(io.BytesIO(data), formats=["JPEG"]) for data in drawn.values()]
    assert len(images) == 24
    assert {max(image.size) for image in images} == {1000}
    glances = [np.asarray(image.resize((12, 12)), float) for image in images]
    assert min(np.abs(one - other).mean() for one, other in combinations(glances, 2)) > 15


def test_drawing_is_repeatable():
    assert next(draw_all()) == next(draw_all())
