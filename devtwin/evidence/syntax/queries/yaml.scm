(block_mapping_pair key: (_) @name) @symbol
(flow_pair key: (_) @name) @symbol
(_ (anchor (anchor_name) @name)) @constant @value
[(block_sequence) (flow_sequence)] @local

(comment) @comment

((double_quote_scalar) @string (#not-match? @string "\\n"))
((single_quote_scalar) @string @raw @doubled (#not-match? @string "^'''|\\n"))
[(double_quote_scalar) (single_quote_scalar) (plain_scalar)] @folded
([(double_quote_scalar) (single_quote_scalar)] @key (#not-match? @key "(?i)^.(y|n|yes|no|true|false|on|off|null).$"))
(block_scalar) @verbatim
((block_scalar) @indented (#not-match? @indented "^[|>][-+]?[0-9]"))
((block_scalar) @kept (#match? @kept "^[|>][0-9]?[+]"))
[(block_mapping) (block_sequence)] @block

(alias_name) @reference
