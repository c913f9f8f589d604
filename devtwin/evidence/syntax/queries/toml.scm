(table . (_) @name) @symbol
(table_array_element . (_) @name) @symbol @listed
(pair . (_) @name) @symbol
(array) @local

(comment) @comment

((string) @string (#not-match? @string "\\\\|\\n"))
[(string) (quoted_key)] @verbatim
