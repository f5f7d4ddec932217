// Starts the watchers, and gives the harness its one way in.

followActivity();
followRoots();
followListeners();

const onInvalid = (event) => triedFields.add(event.target);
function listenToWindow() {
  listenForInput();
  listen(window, "invalid", onInvalid);
}
listenToWindow();

const commands = {
  settle,
  nextChange,
  nextFrame,
  whereToScroll,
  snapshot,
  aim,
  beginFill,
  selectNative,
  focus: (id) => void focus(id),
};

Object.defineProperty(window, "__forelook", {
  value: {
    elementFor,
    markFrame,
    async run(command, ...values) {
      listenToWindow();
      try {
        return { value: await commands[command](...values) };
      } catch (error) {
        if (error instanceof Refusal) return { refusal: error.message };
        throw error;
      }
    },
  },
});
