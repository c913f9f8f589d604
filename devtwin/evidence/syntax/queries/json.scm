(pair key: (_) @name) @symbol
(array) @local

(comment) @comment

(string) @verbatim
