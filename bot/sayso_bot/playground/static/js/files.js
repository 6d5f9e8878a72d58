// A file input. As in Slack, a file is uploaded when it is chosen, and the form holds only its id.

import { h, setText } from "./dom.js";

export function fileInput(element) {
  const picker = h("input", {
    type: "file",
    accept: element.filetypes?.map((type) => `.${type}`).join(","),
    multiple: element.max_files !== 1,
    onchange: () => upload(),
  });
  const note = h("small", { role: "status" });
  const samples = h("div.samples");
  const control = h("div.files", { role: "group" }, picker, note, samples);
  control.fileIds = [];

  async function upload() {
    const files = [...picker.files];
    control.fileIds = [];
    setText(note, "Uploading…");
    const replies = await Promise.all(files.map(send));
    if (picker.files[0] !== files[0]) return; // Another was chosen meanwhile.
    const failed = replies.find((reply) => !reply.id);
    if (failed) picker.value = "";
    else control.fileIds = replies.map((reply) => reply.id);
    setText(note, failed ? `That did not work: ${failed.error}.` : files.length ? "Uploaded" : "");
  }

  function offer([name, text]) {
    const onclick = () => {
      const chosen = new DataTransfer();
      chosen.items.add(new File([text], name));
      picker.files = chosen.files;
      upload();
    };
    return h("button.button", { type: "button", title: text, onclick }, `Use ${name}`);
  }

  fetch("/playground/samples")
    .then((response) => response.json())
    .then((offered) => {
      const block = control.closest("[data-block]")?.dataset.block;
      samples.append(...Object.entries(offered[block] ?? {}).map(offer));
    });
  return control;
}

function send(file) {
  return fetch(`/playground/files?${new URLSearchParams({ name: file.name })}`, {
    method: "POST",
    headers: { "Content-Type": "application/octet-stream" },
    body: file,
  })
    .then((response) => response.json())
    .catch(() => ({ error: "the playground is not answering" }));
}
