import pytest

from inkreel.schemas.errors import InkreelError
from inkreel.schemas.palettes import colors_in_file

FILES = {
    "list": "#E4572E\nnavy\n",
    "one line": "#e4572e, navy\n",
    "bare hex": "e4572e\n000080",
    "named rows": "Brand colours\n\n# from the style guide\nFlame red: #e4572e\nDeep blue: rgb(0 0 128)\n",
    "table": 'name;hex\n"Red, warm";#e4572e\nNavy;#000080\n;\n',
    "levels": "red,green,blue\n228,87,46\n0,0,128\n",
    "levels, then names": "red,green,blue,name\n228,87,46,Flame\n0,0,128,Deep sea\n",
    "names, then levels": "Name,R,G,B\nFlame red,228,87,46\nDeep sea,0,0,128\n",
    "numbered levels": "id,r,g,b\n1,228,87,46\n2,0,0,128\n",
    "levels with alpha": "228 87 46 255\n0 0 128 255\n",
    "CSS with levels": "--flame: rgba(228 87 46 255);\n--navy: rgb( 0 0 128 );\n",
    "GIMP": "GIMP Palette\nName: red\nColumns: 2\n#\n228  87  46\tFlame #1\n  0   0 128\tUntitled\n",
    "JASC": "JASC-PAL\n0100\n2\n228 87 46\n0 0 128\n",
    "CSS": ":root {\n  --flame: #e4572e; /* warm */\n  --navy: #000080;\n}\n",
    "JSON": '[\n "#e4572e",\n "navy"\n]',
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_tools_save_them(name, encoding):
    assert colors_in_file(FILES[name].replace("\n", "\r\n").encode(encoding), name) == ["#e4572e", "#000080"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"red\nbleu\n", "line 2: 'bleu'"),
        (b"navey, red\nblue\n", "line 1"),
        (b"#12345\nred\n", "line 1: '#12345'"),
        (b"0 0 0\n300 0 0\n", "line 2"),
        (b"0 0 0\n255 255\n", "line 2"),
        (b"ASEF\0\1\0\0\0\0\0\1", "not a text file"),
        (b"[[228, 87, 46], [0, 0, 128]]", "line 1"),
        (b"Grey 50,128,128,128\n", "line 1"),
        (b"0,0,0\n#N/A,136,0\n", "line 2"),
        (b"", "no colours"),
    ],
)
def test_a_wrong_line_is_named(content, cause):
    with pytest.raises(InkreelError, match=cause):
        colors_in_file(content, "brand.txt")
