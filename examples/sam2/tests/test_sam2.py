import numpy as np

from wearwhere.core import Host


def test_it_keeps_its_contract(check_plugin):
    check_plugin("sam2")


def test_it_redraws_the_outline_and_keeps_the_person():
    host = Host(cache=False)
    photo = host.models.path("astronaut")
    usual, finer = (
        host.run("labels", photo=photo, use=use).image.any(axis=2)
        for use in ({}, {"clothing_labels": "sam2"})
    )
    assert 0.9 < np.sum(usual & finer) / np.sum(usual | finer) < 0.999
