import numpy as np
from PIL import Image, ImageDraw


def flat(shift=0):
    picture = Image.new("RGB", (64, 48), "white")
    ImageDraw.Draw(picture).rectangle((4 + shift, 10, 20 + shift, 30), "navy")
    return picture


def test_a_batch_is_measured_and_drawn_with_the_worst_first(host, tmp_path):
    flat().save(tmp_path / "clean é.png")
    Image.fromarray(np.random.default_rng(0).integers(100, 130, (48, 64, 3), np.uint8)).save(tmp_path / "noise.png")
    (tmp_path / "broken.png").write_bytes(b"no picture")
    broken, clean, noise, sheet = host.json("trace", "--report", tmp_path, "-o", f"{tmp_path}/out/", code=1)
    assert broken["error"] and sheet["output"] == str(tmp_path / "out" / "report.png")
    assert clean["result"]["fidelity"]["psnr"] > 40 > noise["result"]["fidelity"]["psnr"]
    assert clean["result"]["fidelity"]["size_bytes"] == (tmp_path / "out" / "clean é.svg").stat().st_size
    navy_rows = np.flatnonzero((np.asarray(picture := Image.open(sheet["output"])) == (0, 0, 128)).all(2).any(1))
    assert navy_rows.min() > picture.height / 2
    assert list(host.client.report([clean["task"], noise["task"]]).figures) == [noise["task"], clean["task"]]


def test_each_moment_of_a_clip_is_compared_with_its_own_frame(host, tmp_path):
    first, *rest = (flat(4 * step) for step in range(10))
    first.save(tmp_path / "clip.gif", save_all=True, append_images=rest, duration=100)
    task = host.client.trace(tmp_path / "clip.gif", start="0.25", fps=5, crop="2,2,60,40").id
    moments = host.client.fidelity(task, moments=2).result()["moments"]
    assert [moment["frame"] for moment in moments] == [2, 4]
    assert all(moment["psnr"] > 40 for moment in moments)


def test_a_report_never_replaces_the_users_file(host, tmp_path):
    flat().save(source := tmp_path / "logo.png")
    (theirs := tmp_path / "logo.report.png").write_bytes(b"theirs")
    assert host.json("trace", source, "--report", code=1)["error"]["code"] == "output_exists"
    assert host.json("trace", source, f"--report={source}", "--force", code=1)["error"]["code"] == "output_is_input"
    assert theirs.read_bytes() == b"theirs"
    host.ops("trace", source, "--report", "--force")
    host.ops("trace", source, "--report")
    assert Image.open(theirs).format == "PNG"


def test_remove_background_takes_only_its_own_choices_and_is_no_error(host, tmp_path):
    flat().save(source := tmp_path / "logo.png")
    for words in (["--remove-background"], ["--remove-background", "all"], ["--remove-background=all", "--draw-on"]):
        logo, _ = host.json("trace", "--report", *words, source)
        svg = (tmp_path / "logo.svg").read_text()
        assert "#fff" not in svg and ("<animate" in svg) == ("--draw-on" in words)
        assert logo["result"]["fidelity"]["psnr"] > 40


def test_a_report_never_replaces_the_picture_that_was_traced(host, tmp_path):
    flat().save(source := tmp_path / "logo.png")
    assert "output_is_input" in host.ops("report", host.client.trace(source).id, "-o", source, code=1).stderr
    assert Image.open(source).size == flat().size
