(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(macro_definition name: (_) @name) @function
(struct_item name: (_) @name) @symbol
(enum_item name: (_) @name) @symbol
(union_item name: (_) @name) @symbol
(trait_item name: (_) @name) @symbol
(mod_item name: (_) @name) @symbol
(type_item name: (_) @name) @symbol
(const_item name: (_) @name value: (_)? @value) @constant
(static_item name: (_) @name value: (_)? @value) @constant
(enum_variant name: (_) @name value: (_) @value) @constant
(enum_variant name: (_) @name !value !body) @constant @counted @ordinal
; `lazy_static! { static ref NAME: T = value; }`
(macro_invocation (token_tree "static" . (identifier) @_ref . (identifier) @name @value @constant) (#eq? @_ref "ref"))
(token_tree "static" . (identifier) . (identifier) @leading)
(impl_item type: (_) @owner) @scope
(impl_item trait: (_)) @implementation
(attribute_item) @attribute
((attribute_item) @guard (#match? @guard "^#\\[cfg\\("))

[(line_comment) (block_comment)] @comment
(parameter type: (_) @type)
(let_declaration ":" @type type: (_) @type)
(function_item "->" @type return_type: (_) @type)
[(type_parameters) (where_clause)] @type

(empty_statement) @layout
; It drops the value of a block's last expression.
(block (expression_statement [(block) (unsafe_block) (if_expression) (match_expression) (loop_expression)]) . (empty_statement) @verbatim .)
(expression_statement [(return_expression) (break_expression) (continue_expression)] ";" @layout)
(or_pattern . "|" @layout)
(extern_modifier (string_literal) @layout (#eq? @layout "\"C\""))
(parenthesized_expression) @wrapping
(match_arm value: (block) @wrapping)
(closure_expression body: (block) @wrapping)
; `(a.b)()` calls a field, and `a.b()` a method.
(call_expression function: (parenthesized_expression) @code)
[(tuple_expression) (tuple_type) (tuple_pattern)] @tuple
(token_tree) @tokens
[(string_literal) (raw_string_literal) (char_literal)] @verbatim

[(identifier) (field_identifier) (self) (crate) (super)] @reference
; The grammar takes the value in `Buffer<SIZE>` for a type.
(type_arguments (type_identifier) @reference)
(call_expression function: [(identifier) @call (field_expression field: (_) @call) (scoped_identifier name: (_) @call)])
(macro_invocation macro: (identifier) @call)
(type_cast_expression value: (scoped_identifier name: (_) @counting))
(use_declaration argument: (_) @import)
