import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./app/global.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Studio } from "./app/Studio";

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <Studio />
  </StrictMode>,
);
