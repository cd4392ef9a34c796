import ReactMarkdown, { defaultUrlTransform, type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import styles from "./ui.module.css";

const EMBEDDED_IMAGE = /^data:image\/(png|jpeg|gif|webp);base64,/;

const components: Components = {
  a: ({ href, children }) => (
    <a href={href || undefined} target="_blank" rel="noreferrer">
      {children}
    </a>
  ),
  // Loading an image by its address would tell that host who is reading.
  img: ({ src = "", alt }) =>
    EMBEDDED_IMAGE.test(src) ? (
      <img src={src} alt={alt} />
    ) : (
      <a href={src || undefined} target="_blank" rel="noreferrer">
        {alt || src}
      </a>
    ),
};

/** A user's Markdown. HTML in it stays text. */
export function Markdown({ children }: { children: string }) {
  return (
    <div className={styles.markdown}>
      <ReactMarkdown
        remarkPlugins={[remarkGfm]}
        components={components}
        urlTransform={(url, key) => (key === "src" && EMBEDDED_IMAGE.test(url) ? url : defaultUrlTransform(url))}
      >
        {children}
      </ReactMarkdown>
    </div>
  );
}
