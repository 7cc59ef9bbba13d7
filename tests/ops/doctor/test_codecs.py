import av
import numpy as np

from inkreel.ops.doctor import codecs


def test_every_format_comes_back():
    assert list(codecs.faults()) == []


def test_a_library_that_lists_its_codecs_but_cannot_open_a_file_is_a_fault(monkeypatch):
    def only_writing(file, mode="r", real=av.open, **options):
        if mode != "w":
            raise TypeError("open() got an unexpected keyword argument")
        return real(file, mode, **options)

    monkeypatch.setattr(av, "open", only_writing)
    faults = dict(fault.split(": ", 1) for fault in codecs.faults())
    assert faults.keys() >= {"MP4", "WebM"} and "PNG" not in faults
    assert "unexpected keyword" in faults["MP4"]


def test_a_blank_frame_is_a_fault(monkeypatch):
    monkeypatch.setattr(codecs, "_SHOWN", [codecs._SHOWN[0]._replace(pixels=np.zeros_like(codecs._PIXELS))])
    assert {fault.partition(":")[0] for fault in codecs.faults()} == {"MP4", "WebM", "GIF"}
