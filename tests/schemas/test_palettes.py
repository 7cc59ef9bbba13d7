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
    "blue first": "b,g,r,name\n46,87,228,Flame\n128,0,0,Navy\n",
    "blue first, in a comment": "# B G R\n46 87 228\n128 0 0\n",
    "blue first, in one cell": 'name,BGR\nFlame,"(46, 87, 228)"\nNavy,"(128, 0, 0)"\n',
    "alpha first": "Alpha\tRed (0-255)\tGreen (0-255)\tBlue (0-255)\n255\t228\t87\t46\n255\t0\t0\t128\n",
    "numbers in names": "name,r,g,b,share\nFlame 500,228,87,46,60\n900,0,0,128,40\n",
    "beside Lab": "L,a,b,name,R,G,B\n56,53,50,Flame,228,87,46\n13,48,-65,Navy,0,0,128\n",
    "spaces": "name r g b\nFlame red  228  87  46\nDeep sea     0   0 128\n",
    "as floats": "r,g,b\n228.0,87.0,46.0\n0.0,0.0,128.0\n",
    "as floats, without headings": "228.0,87.0,46.0\n0.0,0.0,128.0\n",
    "decimal commas": "Brand;;\n;;\nr;g;b\n228,0;87,0;46,0\n0,0;0,0;128,0\n",
    "fractions": "r,g,b\n0.894,0.341,0.18\n0,0,0.502\n",
    "percentages": "r,g,b\n89.4%,34.1%,18%\n0%,0%,50.2%\n",
    "bare hex beside names": "Colour,Hex code,Pantone\nRed,E4572E,1665\nBlue,000080,2747\n",
    "a comment in a table": "r,g,b\n228,87,46\n# the dark one\n0,0,128\n",
    "a total": "name,r,g,b\nFlame,228,87,46\nNavy,0,0,128\nTotal,228,87,174\n",
    "Markdown": "```\n| Name | Hex |\n| --- | --- |\n| Flame | #e4572e |\n| Navy | #000080 |\n```\n",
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
        (b"r,g,b\n0,0,0\n0,,9\n", "line 3"),
        (b"r,g,b\n0,0,256\n", "line 2"),
        (b"name,r,g,b\nGrey,50,128,128,128\n", "line 2"),
        (b"name,hex\nNavy,80\n", "line 2"),
        (b"r,g,b\n1,0,0\n", "Write 255"),
        (b"h,s,l\n14,77,54\n", "columns h, s, l"),
        (b"name,C,M,Y,K\nx,0,62,80,11\n", "none for red"),
        (b"b,g,r\n#DIV/0!,0,0\n9,9,9\n", "line 2"),
        (b"NaN,0,128\n9,9,9\n", "line 1"),
        (b"", "no colours"),
    ],
)
def test_a_wrong_line_is_named(content, cause):
    with pytest.raises(InkreelError, match=cause):
        colors_in_file(content, "brand.txt")


def test_names_of_colours_are_not_headings():
    assert colors_in_file(b"red,green,blue\nnavy,white\n", "a") == [
        "#ff0000",
        "#008000",
        "#0000ff",
        "#000080",
        "#ffffff",
    ]
