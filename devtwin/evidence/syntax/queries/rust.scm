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
(impl_item type: (_) @owner) @scope
(attribute_item) @attribute
((attribute_item) @guard (#match? @guard "^#\\[cfg\\("))

[(line_comment) (block_comment)] @comment
(parameter type: (_) @type)
(let_declaration ":" @type type: (_) @type)
(function_item "->" @type return_type: (_) @type)
[(type_parameters) (where_clause)] @type

(empty_statement) @layout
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
(use_declaration argument: (_) @import)
