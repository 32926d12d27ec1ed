name: bayes-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - numpy>=2.0
  - scipy>=1.14
  - matplotlib-base>=3.8.4
  - contourpy>=1.2
  - pillow>=10.2
  - jupyterlab>=4.2
  - ipywidgets>=8.1.5
  - nbclient>=0.10
  - nbformat>=5.10
  - nbval>=0.11
  - pytest-xdist>=3.6
  - ipykernel>=6.29,!=7.0.*,!=7.1.*,!=7.2.*,!=7.3.*
  - packaging>=23
  - psutil>=5.9
  - openpyxl>=3.1
  - markdown-it-py>=3
  - mdit-py-plugins>=0.4
  - latex2mathml>=3.77
  - jinja2>=3.1
  - cloudpickle>=3
  - filelock>=3.13
  - pandas>=2.2
  - pip>=24
  # For the tests.
  - pytest>=8.3
  - mpmath>=1.3
  - pyyaml>=6
  - pip:
      - mpltern>=1.0.4
      - arviz-stats[xarray]>=0.7
      - --editable .
