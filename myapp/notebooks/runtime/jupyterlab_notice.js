// A JupyterLab extension, in the shape of a built one. It tells the server that a person is at work, and shows the
// warning before an idle notebook is stopped.
(() => {
  const NAME = "cubeyard-idle-notice";
  const EVERY_MILLISECONDS = 10_000;

  function activate(app) {
    const routes = `${app.serviceManager.serverSettings.baseUrl}cubeyard/`;
    let wasPresent = true;
    let shown = null;

    async function look() {
      const request = wasPresent ? fetch(`${routes}presence`, { method: "POST" }) : fetch(`${routes}warning`);
      wasPresent = false;
      const { seconds } = await (await request).json();
      if (seconds !== null && shown === null) {
        const time = new Date(Date.now() + seconds * 1000).toLocaleTimeString([], { timeStyle: "short" });
        shown = await app.commands.execute("apputils:notify", {
          message: `This notebook is idle, and will be stopped at ${time}. Press any key to keep it running.`,
          type: "warning",
          options: { autoClose: false },
        });
      } else if (seconds === null && shown !== null) {
        await app.commands.execute("apputils:dismiss-notification", { id: shown });
        shown = null;
      }
    }

    const tryToLook = () => look().catch(() => {}); // the platform may be restarting
    for (const type of ["keydown", "pointerdown", "wheel"]) {
      const notePresence = () => {
        wasPresent = true;
        if (shown !== null) tryToLook();
      };
      window.addEventListener(type, notePresence, { capture: true, passive: true });
    }
    app.restored.then(() => setInterval(tryToLook, EVERY_MILLISECONDS));
  }

  const plugin = { id: `${NAME}:plugin`, autoStart: true, activate };
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB[NAME] = { init() {}, get: async () => () => ({ __esModule: true, default: plugin }) };
})();
