// Starts `usql lsp` for the U-SQL files that VS Code opens.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: vscode.workspace.getConfiguration("usql").get("path"), args: ["lsp"] };
  client = new LanguageClient("usql", "U-SQL", server, {
    // A notebook's cell is no whole script, so it is left to the kernel.
    documentSelector: ["file", "untitled"].map((scheme) => ({ language: "usql", scheme })),
    synchronize: { fileEvents: vscode.workspace.createFileSystemWatcher("**/{usql.toml,*.usql.cs}") },
  });
  return client.start();
};

exports.deactivate = () => client?.stop();
