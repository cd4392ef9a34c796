import { SearchOutlined } from "@ant-design/icons";
import { Input } from "antd";
import { useEffect, useRef, useState } from "react";

interface SearchBoxProps {
  value: string;
  /** Called when typing pauses. */
  onChange: (value: string) => void;
  placeholder: string;
  width?: number | string;
}

export function SearchBox({ value, onChange, placeholder, width = 260 }: SearchBoxProps) {
  const [typed, setTyped] = useState(value);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const reported = useRef(value);
  useEffect(() => {
    if (value !== reported.current) setTyped((reported.current = value));
  }, [value]);
  useEffect(() => () => clearTimeout(timer.current), []);

  function type(text: string) {
    setTyped(text);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => onChange((reported.current = text)), 200);
  }

  return (
    <Input
      allowClear
      role="searchbox"
      aria-label={placeholder}
      placeholder={placeholder}
      prefix={<SearchOutlined aria-hidden className="quiet" />}
      value={typed}
      onChange={(event) => type(event.target.value)}
      style={{ width }}
    />
  );
}
