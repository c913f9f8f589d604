// Reads [path, text] on each line, and answers with the functions that TypeScript finds there.
const ts = require("typescript");

function form(node, file) {
  if (ts.isParenthesizedExpression(node)) return form(node.expression, file);
  if (ts.isParenthesizedTypeNode(node)) return form(node.type, file);
  if (ts.isEmptyStatement(node)) return "";
  if (ts.isJsxText(node)) return node.text.split(/\s*\n\s*/).filter(Boolean).join(" ");
  const isKey = node.parent?.name === node && ts.isStringLiteral(node);
  const parts = [isKey ? ts.SyntaxKind.Identifier : node.kind, JSON.stringify(node.text)];
  parts.push(node.operator, node.token, node.flags & ts.NodeFlags.BlockScoped);
  ts.forEachChild(node, (child) => void parts.push(form(child, file) || undefined));
  return `(${parts.filter((part) => part !== undefined).join(" ")})`;
}

function collect(node, file, scope, found) {
  const isCallable = (each) => each && (ts.isArrowFunction(each) || ts.isFunctionExpression(each));
  const isAssignment = ts.isBinaryExpression(node) && ts.isPropertyAccessExpression(node.left);
  const name = (isAssignment ? node.left.name : node.name)?.getText(file).replace(/^["']|["']$/g, "");
  const isDeclared = ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node) || ts.isAccessor(node);
  const isAssigned = isAssignment && node.operatorToken.kind === ts.SyntaxKind.EqualsToken && isCallable(node.right);
  const isFunction = isDeclared || isAssigned || (!ts.isParameter(node) && isCallable(node.initializer));
  if (name && isFunction && !ts.isJsxAttribute(node)) {
    const isAlone = ts.isVariableDeclaration(node) && node.parent.declarations?.length === 1;
    const whole = isAlone ? node.parent.parent : node;
    const line = (offset) => file.getLineAndCharacterOfPosition(offset).line;
    const owner = isAssignment ? [node.left.expression.getText(file)] : [];
    found.push([[...scope, ...owner].join("."), name, line(whole.getStart(file)), line(whole.end) + 1, form(whole, file)]);
  }
  const holds = isFunction || ts.isClassDeclaration(node) || ts.isPropertyAssignment(node) || (ts.isVariableDeclaration(node) && !scope.length);
  ts.forEachChild(node, (child) => collect(child, file, name && holds ? [...scope, name] : scope, found));
}

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const [path, text] = JSON.parse(line);
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
  const found = [];
  collect(file, file, [], found);
  console.log(JSON.stringify(file.parseDiagnostics.length ? null : found));
});
