from wearwhere.core import Host


def test_it_keeps_its_contract(check_plugin):
    check_plugin("torch-fitter")


def test_its_body_lies_on_the_person():
    host = Host(cache=False, use={"fit": "torch-fitter"})
    result = host.run("analyze", photo=host.models.path("grace-hopper"))
    assert result.plugins["fit"] == "torch-fitter"
    assert result.details["people"][0]["fit_iou"] > 0.65
