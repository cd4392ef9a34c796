// A VS Code extension. It tells the notebook that a person is at work, and shows the warning before an idle one is
// stopped. It has no token, so the two talk through files.
const { readFile, writeFile } = require("fs/promises");
const vscode = require("vscode");

const EVERY_MILLISECONDS = 10_000;

exports.activate = (context) => {
  const folder = process.env.CUBEYARD_NOTICE_FOLDER;
  const notePresence = () => writeFile(`${folder}/presence`, "");
  let isShown = false;

  async function look() {
    await vscode.commands.executeCommand("noop"); // waits while the page is away, whose last state would stay
    if (vscode.window.state.active ?? vscode.window.state.focused) await notePresence();
    const seconds = JSON.parse(await readFile(`${folder}/warning`, "utf8"));
    if (seconds !== null && !isShown) {
      const minutes = Math.max(1, Math.round(seconds / 60));
      const message = `This notebook is idle, and will be stopped in about ${minutes} min.`;
      vscode.window.showWarningMessage(message, "Keep it running").then((answer) => answer && notePresence());
    }
    isShown = seconds !== null;
  }

  let timer;
  const keepLooking = async () => {
    await look().catch(() => {}); // the disk may be full
    timer = setTimeout(keepLooking, EVERY_MILLISECONDS);
  };
  context.subscriptions.push({ dispose: () => clearTimeout(timer) });
  if (folder) keepLooking();
};
