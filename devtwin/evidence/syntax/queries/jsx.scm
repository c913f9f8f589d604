(jsx_element) @markup
((jsx_expression) @space (#match? @space "^\\{[\"'] [\"']\\}$"))
(jsx_opening_element name: (identifier) @call)
(jsx_self_closing_element name: (identifier) @call)
(jsx_attribute (property_identifier) @label)
(jsx_attribute (string) @raw)
