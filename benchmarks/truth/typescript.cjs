// Reads paths, one a line. Prints each declaration's path, dotted name and hash, by the TypeScript compiler.
const { createHash } = require("node:crypto");
const { readFileSync } = require("node:fs");
const ts = require("typescript");

// The syntax tree holds no comments, commas or semicolons, and has a literal's value without its quotes.
function shape(node) {
  if (ts.isParenthesizedExpression(node)) return shape(node.expression);
  // projmem takes exporting a declaration as no change to it.
  if (node.kind === ts.SyntaxKind.ExportKeyword) return [];
  const children = [];
  ts.forEachChild(node, (child) => void children.push(shape(child)));
  const text = ts.isJsxText(node) ? node.text.trim().split(/\s+/).join(" ") : node.text;
  if (ts.isJsxText(node) && !text) return [];
  const binding = ts.isVariableDeclaration(node) && ts.getCombinedNodeFlags(node) & ts.NodeFlags.BlockScoped;
  return [[node.kind, text, node.operator, binding, children.flat()]];
}

function list(path, nodes, prefix) {
  for (const node of nodes) {
    if (ts.isVariableStatement(node)) list(path, node.declarationList.declarations, prefix);
    const name = ts.isConstructorDeclaration(node) ? "constructor" : node.name?.text;
    if (!name) continue;
    const hash = createHash("sha256").update(JSON.stringify(shape(node))).digest("hex");
    console.log([path, prefix + name, hash].join("\t"));
    if (ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node)) list(path, node.members, `${name}.`);
  }
}

for (const path of readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const file = ts.createSourceFile(path, readFileSync(path, "utf8"), ts.ScriptTarget.Latest, true);
  if (!file.parseDiagnostics.length) list(path, file.statements, "");
}
