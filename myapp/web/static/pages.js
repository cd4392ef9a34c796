// For the sign-in page and the admin console, which also work without it.
for (const select of document.querySelectorAll("[data-preference]")) {
  select.addEventListener("change", () => {
    const { preference } = select.dataset;
    document.cookie = `cubeyard_${preference}=${select.value}; path=/; max-age=31536000; samesite=lax`;
    if (preference === "theme") document.documentElement.dataset.theme = select.value;
    else location.replace(location.pathname + location.search); // a reload would send a refused form again
  });
}

for (const time of document.querySelectorAll("time")) {
  const at = new Date(time.dateTime);
  const local = new Date(at.getTime() - at.getTimezoneOffset() * 60_000);
  time.textContent = local.toISOString().slice(0, 16).replace("T", " ");
}

for (const chooser of document.querySelectorAll("[data-fills]")) {
  chooser.addEventListener("change", async () => {
    const [file] = chooser.files;
    if (file) document.getElementById(chooser.dataset.fills).value = await file.text();
  });
}
