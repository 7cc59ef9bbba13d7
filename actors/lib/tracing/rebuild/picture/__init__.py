"""Works out how a picture of flat artwork was made, and which of the artwork's colours each pixel shows.

`enlargement` undoes a resize. `damage` measures the blur and noise that remain, and sharpens JPEG's soft chroma.
`swatches` finds the original colours, and `unmixing` splits each pixel among them and gives it to one.
"""
