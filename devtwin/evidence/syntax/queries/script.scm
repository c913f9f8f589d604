; What JavaScript and TypeScript share.
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @function
(class_declaration name: (_) @name) @symbol
(variable_declarator name: (identifier) @name) @symbol
((variable_declarator name: (identifier) @name value: (_) @value) @constant (#not-match? @value "^(class\\b|require\\([^()]*\\)$)"))
(assignment_expression left: [(identifier) (member_expression)] @name right: (_) @value) @constant
(pair key: [(property_identifier) (number) (string)] @name value: (_) @value) @constant
(variable_declarator name: (array_pattern (identifier) @name) value: (_) @value) @constant @whole
((variable_declarator name: (object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)]) value: (_) @value) @constant (#not-match? @value "^require\\("))
(variable_declarator name: (object_pattern (object_assignment_pattern left: (_) @name)) value: (_) @value) @constant @whole
(export_statement "default" @name value: [(identifier) (number) (string) (template_string) (binary_expression)] @value) @constant
(export_statement !source (export_clause (export_specifier name: (_) @value alias: (_) @name) @constant))
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)]) @function
(assignment_expression left: [(identifier) (member_expression)] @name right: [(arrow_function) (function_expression) (generator_function)]) @function
(pair key: [(property_identifier) (number) (string)] @name value: [(arrow_function) (function_expression) (generator_function)]) @function
(variable_declarator name: (identifier) @name value: (call_expression function: (_) @_wrapper (#match? @_wrapper "^(React[.])?(memo|forwardRef)$"))) @function
; `APPS.push("a")`, `LIMITS["a"] = 1` and `Object.assign(LIMITS, more)`
(expression_statement (call_expression function: (member_expression object: (identifier) @name property: (_) @_method) (#any-of? @_method "push" "unshift" "splice" "add" "set" "delete") (#match? @name "^[A-Z_0-9]+$")) @constant @value @addition)
(assignment_expression left: (subscript_expression object: (identifier) @name) (#match? @name "^[A-Z_0-9]+$")) @constant @value @addition
(expression_statement (call_expression function: (_) @_assign arguments: (arguments . (identifier) @name) (#eq? @_assign "Object.assign") (#match? @name "^[A-Z_0-9]+$")) @constant @value @addition)
(variable_declarator value: (object (shorthand_property_identifier) @name @value @constant))
(object (spread_element) @overriding)
(export_statement "default" [(identifier) @default (class_declaration name: (_) @default)])
(export_statement !source (export_clause (export_specifier name: (_) @exported)))
[(arrow_function) (function_expression) (generator_function)] @local
[(export_statement) (lexical_declaration) (variable_declaration)] @wrapper
[(if_statement) (else_clause) (try_statement) (catch_clause)] @branch

(comment) @comment
((comment) @directive (#match? @directive "^/[/*]\\s*([#@]__[A-Z_]+__|webpack[A-Z]|@vite-ignore|@jsx)"))

[";" (empty_statement)] @layout
(for_statement [";" (empty_statement)] @verbatim)
(new_expression arguments: (_) @layout (#match? @layout "^\\(\\s*\\)$"))
(parenthesized_expression) @wrapping
(arrow_function parameters: (_) @wrapping)
(expression_statement (parenthesized_expression (string) @_text) @code (#match? @_text "^.use "))
; The grammar accepts `function () {}()`, and JavaScript does not.
(expression_statement (call_expression function: (function_expression) @verbatim))
; `() => ({ a })` gives an object, and `() => { a }` nothing.
(statement_block) @block
; Brackets end an optional chain.
(_ object: (parenthesized_expression [(member_expression) (call_expression) (subscript_expression)]) @code (#match? @code "\\?\\."))
(call_expression function: (parenthesized_expression [(member_expression) (call_expression) (subscript_expression)]) @code (#match? @code "\\?\\."))

[(string) (template_string)] @string
(template_substitution) @interpolation
(call_expression arguments: (template_string) @raw)
(_ key: (string) @key)
(method_definition name: (string) @key)
(regex_pattern) @verbatim
(regex_flags) @unordered
(number) @number

[(identifier) (property_identifier) (private_property_identifier) (shorthand_property_identifier) (this) (super)] @reference
(formal_parameters) @binding
((variable_declaration (variable_declarator name: (identifier) @hoisted) @_var) (#not-match? @_var "require\\("))
(for_in_statement kind: _ left: (identifier) @variable right: (_) @binding)
(arrow_function parameter: (_) @variable @binding)
((statement_block (lexical_declaration (variable_declarator name: [(identifier) @variable (object_pattern (shorthand_property_identifier_pattern) @variable)])) @binding) (#not-match? @binding "require\\("))
(pair key: (_) @label)
(call_expression function: [(identifier) @call (member_expression property: (_) @call)])
(import_statement (import_clause [(named_imports (import_specifier) @import) (namespace_import (identifier) @alias) (identifier) @alias]) source: (_) @from)
(export_statement (export_clause (export_specifier) @import) source: (_) @from)
(export_statement (namespace_export (identifier) @alias) source: (_) @from)
(export_statement "*" source: (_) @from)
(variable_declarator name: [(identifier) @alias (object_pattern (_) @import)] value: (call_expression function: (_) @_require arguments: (arguments (string) @from)) (#eq? @_require "require"))
(variable_declarator value: (member_expression object: (call_expression function: (_) @_require arguments: (arguments (string) @from)) property: (_) @import) (#eq? @_require "require"))
