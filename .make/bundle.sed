# Every SVG carries the viewer's source, so this drops what a browser does not need:
# imports, the word "export", comments on lines of their own, indentation and empty lines.
/^import .*;$/d
/^import /,/;$/d
s/^export //
s/^ *//
/^\/\//d
/^\/\*.*\*\/$/d
/^\/\*\*$/,/^\*\/$/d
/^$/d
